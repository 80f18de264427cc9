const pretence = 'Object.assign(process.stdout, { isTTY: true, columns: 60 })'

/** An environment in which the executable takes its stdout for a narrow terminal. */
export const onTerminal = {
  TERM: 'xterm',
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(pretence)}`,
}
