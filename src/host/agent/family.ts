import type { AgentRuntime, PresetName } from './types.ts'

const makers: [family: string, models: RegExp][] = [
  ['anthropic', /claude|opus|sonnet|haiku|anthropic/],
  ['openai', /gpt|codex|\bo\d\b|^openai\//],
  ['google', /gemini|gemma/],
  ['deepseek', /deepseek/],
  ['alibaba', /qwen/],
  ['meta', /\bllama/],
  ['mistral', /stral\b/],
  ['xai', /grok/],
  ['moonshot', /kimi/],
  ['zhipu', /\bglm/],
]

const usualMakers: Partial<Record<PresetName, string>> = {
  claude: 'anthropic',
  codex: 'openai',
  gemini: 'google',
}

/** A model's maker, judged by the model's name or else by the agent that runs it. Empty if unknown. */
export function familyOf(program: AgentRuntime['program'], model: string): string {
  const byName = makers.find(([, models]) => models.test(model.toLowerCase()))
  return byName?.[0] ?? ('preset' in program ? usualMakers[program.preset] : undefined) ?? ''
}
