export { claude } from './claude.ts'
export { codex } from './codex.ts'
export { gemini } from './gemini.ts'
