import type { AgentRuntime, PresetName } from '../types.ts'
import { claude } from './claude.ts'
import { codex } from './codex.ts'
import { gemini } from './gemini.ts'
import { opencode } from './opencode.ts'
import type { Preset } from './preset.ts'

export const presets: Record<PresetName, Preset> = { claude, codex, gemini, opencode }

export const presetOf = ({ program }: AgentRuntime): Preset | undefined =>
  'preset' in program ? presets[program.preset] : undefined
