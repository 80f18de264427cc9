import { fileURLToPath } from 'node:url'

/** By full paths, since a client that an editor or a launcher starts has another PATH than the shell's. */
export const ownCommand = (home: string, ...args: string[]) => ({
  command: process.execPath,
  args: [fileURLToPath(new URL('../../bin/crewmesh.js', import.meta.url)), '--home', home, 'mcp', ...args],
})
