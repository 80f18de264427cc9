// These patterns match nothing that a shell would expand or redirect, apart from `2>&1`. A line with such
// syntax therefore fails to parse.
const word = /(?:[\w@%+=:,./^-]|(?<=\w)~|'[^']*'|"[^"$`\\!]*")+/
const token = new RegExp(`[ \\t]*(?:(2>&1(?![^ |;&]))|(&&|\\|\\||[|;])|(${word.source}))[ \\t]*`, 'gy')

/** The words of each command in a line. Undefined unless the line is nothing but plain commands. */
export function simpleCommands(line: string): string[][] | undefined {
  const commands: string[][] = [[]]
  const rest = line.trim().replace(token, (_, _merge, operator, plain) => {
    if (operator) commands.push([])
    if (plain) commands.at(-1)?.push(plain.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'))
    return ''
  })
  return rest === '' && commands.every((words) => words.length > 0) ? commands : undefined
}
