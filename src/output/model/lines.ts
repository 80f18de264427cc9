export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan' | 'inverse'

/** A span keeps its style apart from its text, so that all text can be escaped as it is printed. */
export type Span = string | { text: string; style: Style }

/** Exactly one line of output, whatever its text holds. A margin is repeated where the line wraps. */
export type Line = Span | Span[] | { margin: string; quote: string }

const styled =
  (style: Style) =>
  (text: string): Span => ({ text, style })
export const strong = styled('bold')
export const faint = styled('dim')
export const good = styled('green')
export const bad = styled('red')
export const caution = styled('yellow')
export const accent = styled('cyan')

const stateStyles = [
  [
    good,
    ['PASS', 'done', 'online', 'idle', 'complete', 'stored', 'read', 'met', 'passed', 'ready', 'shipped'],
  ],
  [
    bad,
    [
      'REJECT',
      'failed',
      'refused',
      'expired',
      'cut-short',
      'stalled',
      'needs-login',
      'out-of-quota',
      'crashed',
      'blocked',
      'contested',
      'partial',
    ],
  ],
  [faint, ['offline', 'released', 'skipped', 'pending', 'cancelled', 'closed']],
] as const

/** A state or a verdict in its colour. Anything still under way is yellow. */
export function state(word: string): Span {
  const [style = caution] = stateStyles.find(([, words]) => words.some((one) => one === word)) ?? []
  return style(word)
}

/** Quotes someone's text behind a margin, so that it cannot pass for crewmesh's output or another's words. */
export const quoted = (text: string): Line[] =>
  text === ''
    ? []
    : text
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .map((quote) => ({ margin: '  │ ', quote }))

/** Advice that ends in a command to run. */
export const nextStep = (advice: string, command: string): Line => [
  `${advice}: `,
  accent(`crewmesh ${command}`),
]

export const shortId = (id: string): string => id.slice(0, 8)

export const counted = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`
