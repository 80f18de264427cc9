import { fileURLToPath } from 'node:url'

/** The executable of this installation, for programs that start it with another PATH than the shell's. */
export const ownProgram = fileURLToPath(new URL('../../bin/crewmesh.js', import.meta.url))
