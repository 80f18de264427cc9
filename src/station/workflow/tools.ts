import { paragraphs, quote, short } from '../../crew/kernel/quoting.ts'
import { tool, toolWithActions } from '../kernel/tool.ts'
import { planAccount, taskAccount, taskHeadline } from './for-model.ts'
import { planCancel, planCheck, planRetry, planRun, planShow, planSynthesis } from './plan-operations.ts'
import { taskList, taskNew, taskShow } from './task-operations.ts'
import { design, taskAdvance, taskCancel } from './task-step-operations.ts'

const planFormat =
  'YAML: title, goal, units: [{name, task, files (all it may change), dependencies, persona|role|owner, context, constraints, deliverable, success, check (a tester)}]'

export const workflowTools = {
  task: toolWithActions(
    {
      description:
        'Have a change researched, designed, built, checked and reviewed. The station summons everyone, and mails you when it needs something. A person ships it.',
      isFor: ({ isLead }) => isLead,
    },
    {
      new: tool(taskNew, {
        fields: {
          text: 'what is wanted; in advance, words for the next try',
          class: '',
          persona: 'to implement it',
          owner: '',
        },
        say: (task) => paragraphs(taskHeadline(task), ...task.warnings),
      }),
      list: tool(taskList, {
        fields: {},
        fixed: { limit: 20 },
        say: (tasks) =>
          tasks.map((task) => `${taskHeadline(task)}\n${quote(task.text.slice(0, 100))}`).join('\n') ||
          'There are none.',
      }),
      show: tool(taskShow, { fields: { id: '' }, say: taskAccount }),
      advance: tool(taskAdvance, {
        fields: {
          id: '',
          class: '',
          text: '',
          persona: '',
          report: 'id of research of your own',
          files: 'for a design of your own',
          leavesAlone: '',
        },
        say: taskAccount,
      }),
      cancel: tool(taskCancel, { fields: { id: '' }, say: taskHeadline }),
    },
  ),

  plan: toolWithActions(
    {
      description:
        'Run units of work in parallel on one branch, once a person approves. Units that may run at once share no file.',
      isFor: ({ isLead }) => isLead,
    },
    {
      check: tool(planCheck, {
        fields: { content: planFormat },
        say: ({ waves, warnings }) =>
          [
            ...waves.map((wave, index) => `Wave ${index + 1}: ${wave.map(({ name }) => name).join(', ')}`),
            ...warnings,
          ].join('\n'),
      }),
      run: tool(planRun, {
        fields: { content: '' },
        say: ({ id }) => `Plan ${short(id)} waits for a person's approval. Its outcome comes as mail.`,
      }),
      show: tool(planShow, { fields: { id: '' }, say: planAccount }),
      retry: tool(planRetry, {
        fields: { id: '', unit: '', text: 'words for a retry, or your synthesis', persona: '' },
        say: () => 'It is being tried again.',
      }),
      synthesis: tool(planSynthesis, { fields: { id: '', text: '' }, say: () => 'Recorded.' }),
      cancel: tool(planCancel, { fields: { id: '' }, say: () => 'Cancelled.' }),
    },
  ),

  design: tool(design, {
    description: 'State the bounds of your design.',
    fields: { files: 'every path or glob to change, tests included', leavesAlone: '' },
    isFor: ({ step }) => step === 'design',
    say: () => 'Recorded. Now finish, with the design as your summary.',
  }),
}
