import { ownProgram } from '../client/own-program.ts'

/**
 * The command that runs `crewmesh mcp`. It uses full paths, since a client that an editor or a launcher
 * starts has another PATH than the shell's.
 */
export const ownCommand = (home: string, ...args: string[]) => ({
  command: process.execPath,
  args: [ownProgram, '--home', home, 'mcp', ...args],
})
