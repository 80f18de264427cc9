import { claudeInstaller } from './claude.ts'
import { codexInstaller } from './codex.ts'
import { geminiInstaller } from './gemini.ts'

export const installers = { claude: claudeInstaller, codex: codexInstaller, gemini: geminiInstaller }
