import { packageFile } from '../base/package-file.ts'

/** The executable of this installation, for programs that start it with another PATH than the shell's. */
export const ownProgram = packageFile('bin/crewmesh.js')
