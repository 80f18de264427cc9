export { startAgent } from './acp-agent.ts'
export { presets } from './presets/index.ts'
export { probeAgent } from './probe.ts'
export { installAdapter } from './programs.ts'
