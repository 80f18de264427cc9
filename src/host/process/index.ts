export { personaEnvironment } from './environment.ts'
export { writeLauncher } from './launcher.ts'
export { type Supervised, supervise, superviseShell } from './supervise.ts'
