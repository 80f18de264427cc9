// Supervises the program named by its arguments and passes its output on, for a test to kill.
import '../../src/base/polyfill.ts'
import { supervise } from '../../src/host/process/index.ts'

const [program = '', ...args] = process.argv.slice(2)
const { stdout } = await supervise({ program, args, cwd: '/', env: { PATH: process.env.PATH ?? '' } })
stdout.pipe(process.stdout)
