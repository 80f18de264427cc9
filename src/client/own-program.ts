import { packageFile } from '../base/package-file.ts'

/** The full path of this installation's executable, for programs whose PATH may not hold it. */
export const ownProgram = packageFile('bin/crewmesh.js')
