import { messageOf } from '../../base/errors.ts'
import { SubjectKind } from '../../base/generated/records.ts'
import { type Assignment, type Change, type EndState, outcomes } from '../../crew/assignments/assignment.ts'
import { type Actor, kinds } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import type { Worktree } from '../../host/code/index.ts'
import type { Result } from '../../host/job.ts'
import type { Core } from '../kernel/core.ts'
import { write } from '../kernel/write.ts'
import { prepareAnswers } from '../threads/answers.ts'

export interface Ending {
  state: EndState
  reason: string
  verdict?: Result['verdict']
}

export const actorOf = ({ persona, id }: Assignment): Actor => ({ name: persona, assignment: id })

/** Commits what the persona has changed so far. */
export async function collectChange(
  core: Core,
  assignment: Assignment,
  worktree: Worktree,
): Promise<Change | undefined> {
  const { crew, blobs } = core
  const packFile = blobs.store.newPath()
  const author = crew.roster.address(assignment.persona, crew.self)
  // The message omits the task's text, which can be redacted from the log but not from a commit.
  const message = `Work of ${author} on assignment ${short(assignment.id)}`
  const change = await worktree.collect({ message, author, packFile })
  return change && { ...change, pack: await blobs.store.take(packFile) }
}

/** Records how an assignment ended. Its changes go back to the summoner whatever the outcome. */
export async function endAssignment(
  core: Core,
  assignment: Assignment,
  end: Ending,
  worktree?: Worktree,
): Promise<void> {
  const { id, code } = assignment
  let { state, reason, verdict } = end
  let change: Change | undefined
  try {
    change = worktree && (await collectChange(core, assignment, worktree))
  } catch (error) {
    state = 'failed'
    verdict = undefined
    reason =
      `${reason} Its changes could not be collected, and remain in ${worktree?.path}: ${messageOf(error)}`.trim()
  }

  if (verdict?.pass && change) {
    const warning = `It changed files as it ran, which may be why it passed; see \`crewmesh diff ${short(id)}\`.`
    verdict = { pass: true, reason: `${verdict.reason} ${warning}` }
    reason ||= warning
  }

  const actor = actorOf(assignment)
  const subject = code
    ? { subjectKind: SubjectKind.TREE, subject: code.snapshot.tree, project: code.project }
    : { subjectKind: SubjectKind.ASSIGNMENT, subject: id, project: undefined }
  const { log } = core
  const answers = await prepareAnswers(core, assignment, actor, {
    state,
    reason: [verdict && (verdict.pass ? 'PASS.' : 'REJECT.'), reason].filter(Boolean).join(' '),
    hasChanged: change !== undefined,
  })
  // Every write starts before any is awaited, so that they share a segment and a crash keeps all or none.
  await Promise.all([
    verdict && write(log, actor, kinds.verdict, { ...subject, pass: verdict.pass }, { text: verdict.reason }),
    ...answers.map((writeAnswer) => writeAnswer()),
    write(log, actor, kinds.ending, { assignment: id, outcome: outcomes[state], change }, { text: reason }),
  ])
  await worktree?.close()
}

/** Ends an assignment that was running when its station went down. */
export async function endInterrupted(core: Core, assignment: Assignment): Promise<void> {
  const end: Ending = { state: 'failed', reason: 'Its host went down while it ran.' }
  await endAssignment(core, assignment, end, await core.code.recoverWorktree(assignment.id))
}
