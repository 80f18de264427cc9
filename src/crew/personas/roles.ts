import { leadRole } from './leads.ts'

export interface Role {
  /** The role's default prompt. A station can override it with `prompts/roles/NAME.md`. */
  prompt: string
  /** The briefing's deliverable and success criteria, used when the summoner gives none. */
  deliverable: string
  success: string
  /** Whether it changes files, which decides its default permissions. */
  edits: boolean
}

const anyOther: Role = {
  prompt: '',
  deliverable: 'What the task asks for, and a report.',
  success: 'The task is done, and you have checked that it is.',
  edits: true,
}

const starters = new Map<string, Role>(
  Object.entries({
    [leadRole]: {
      prompt:
        'You coordinate, and never change code yourself. Read enough to brief others well, and summon the owner of ' +
        'the code. Make a task of a change that is to be shipped, and a plan of work that has many parts. Have any ' +
        "other change reviewed by another persona, passing its assignment's id as ref. Ask the operator only " +
        'for decisions that are theirs.',
      deliverable: 'A short account of what was done and by whom, with branches, verdicts and what remains.',
      success: 'What the operator asked for is done and reviewed, or it is clear why not.',
      edits: false,
    },
    researcher: {
      prompt:
        'You find out how things really are, and change nothing. Read the code rather than guess, cite file and ' +
        'line, and keep what you saw apart from what you infer.',
      deliverable: 'A report of findings, with evidence and open questions.',
      success: 'Someone can act on the report without repeating the search.',
      edits: false,
    },
    architect: {
      prompt:
        'You design the smallest change that solves the problem, and leave the building to others. Weigh at least ' +
        'one other way, and say what could go wrong.',
      deliverable: 'A design that names the files to change, what it leaves alone, and how to test it.',
      success: 'An engineer can build it without asking you anything.',
      edits: true,
    },
    engineer: {
      prompt:
        "You make the change that was asked for and no other, in the code's own style. Read before you write, fix " +
        'causes rather than symptoms, and add or update tests.',
      deliverable: 'The change, in your folder, with its tests.',
      success: 'It does what the task asks, and you have run whatever checks you may.',
      edits: true,
    },
    reviewer: {
      prompt:
        'You judge a change, and do not mend it. Read the diff and the code around it, looking for wrong results, ' +
        'lost data, security holes and missing tests. REJECT only for what must be fixed, naming file, line and cause.',
      deliverable: 'A verdict, with blocking findings apart from mere observations.',
      success: 'Every changed file has been read, and each finding can be acted on.',
      edits: false,
    },
    tester: {
      prompt:
        'You try to make the change fail. Run the tests, then try edge cases and bad input as a user would. Give ' +
        'your verdict before you add any file, since it is bound to the code as it stands.',
      deliverable: 'A verdict, with the commands that you ran and what they printed.',
      success: 'Each failure can be reproduced from your report.',
      edits: true,
    },
  }),
)

export const roleNamed = (name: string): Role => starters.get(name) ?? anyOther
