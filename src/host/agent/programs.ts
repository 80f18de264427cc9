import { mkdir, rename, rm } from 'node:fs/promises'
import { delimiter, isAbsolute, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { CrewError, codeOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { type Supervised, supervise } from '../process/index.ts'
import { presetOf, presets } from './presets/index.ts'
import type { AgentLaunch, LaunchOptions } from './presets/preset.ts'
import type { PresetName } from './types.ts'

/** A snapshot can hold what looks like a bare repository, whose settings git would obey in that folder. */
const safeGitEnv = {
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: 'safe.bareRepository',
  GIT_CONFIG_VALUE_0: 'explicit',
}

/**
 * An agent's PATH. The folder with the station's `crewmesh` stays first. Relative entries are dropped,
 * because they would resolve inside the worktree.
 */
function pathFor(env: Record<string, string>, searchPath: string, ...last: string[]): string {
  const [own = '', ...inherited] = (env.PATH ?? '').split(delimiter)
  const folders = [own, ...searchPath.split(delimiter), ...inherited, ...last]
  return [...new Set(folders.filter(isAbsolute))].join(delimiter)
}

export async function startProgram(options: LaunchOptions, launch: AgentLaunch): Promise<Supervised> {
  const { runtime, agentsFolder } = options
  const preset = presetOf(runtime)
  const installed = preset ? [join(agentsFolder, preset.program, 'node_modules/.bin')] : []
  const PATH = pathFor(options.env, runtime.searchPath, ...installed)
  const context = {
    cwd: launch.cwd ?? options.cwd,
    wrapper: options.wrapper,
    env: { ...safeGitEnv, ...options.env, ...launch.env, PATH },
  }
  if ('command' in runtime.program)
    return supervise({ ...context, program: '/bin/sh', args: ['-c', '--', runtime.program.command] })

  const { program, adapter } = presets[runtime.program.preset]
  return supervise({ ...context, program, args: launch.args ?? [] }).catch((error) => {
    if (codeOf(error.cause) !== 'ENOENT') throw error
    throw new CrewError(
      'missing-adapter',
      `${program} is not installed on its host. There, run \`npm install -g ${adapter}\`, or \`crewmesh persona check\` with its name and --install.`,
    )
  })
}

/** Installs an adapter in the station's folder, by way of a rename, so a partial install is never used. */
export async function installAdapter(
  name: PresetName,
  context: { agentsFolder: string; env: Record<string, string>; searchPath: string; signal: AbortSignal },
): Promise<void> {
  const { program, adapter } = presets[name]
  const folder = join(context.agentsFolder, program)
  const cwd = `${folder}.${crypto.randomUUID()}`
  // npm needs the operator's registry and proxy settings, which no persona gets.
  const settings = Object.entries(process.env).filter(([key]) =>
    /^npm_config_(?!prefix|global)|_proxy$/i.test(key),
  )
  const env = {
    ...Object.fromEntries(settings),
    ...context.env,
    PATH: pathFor(context.env, context.searchPath),
  }
  await mkdir(cwd, { recursive: true })
  try {
    const args = ['install', `--prefix=${cwd}`, '--no-audit', '--no-fund', '--loglevel=error', adapter]
    const npm = await supervise({ program: 'npm', args, cwd, env })
    const deadline = setTimeout(() => void npm.stop(), limits.agentInstallMs)
    context.signal.addEventListener('abort', () => void npm.stop(), { once: true })
    const [{ code }, stderr] = await Promise.all([npm.ended, text(npm.stderr), text(npm.stdout)])
    clearTimeout(deadline)
    if (code !== 0)
      throw new CrewError(
        'install-failed',
        `npm could not install ${adapter}: ${stderr.slice(-limits.agentStderrBytes).trim() || 'it was stopped.'}`,
      )
    await rm(folder, { recursive: true, force: true })
    await rename(cwd, folder)
  } finally {
    await rm(cwd, { recursive: true, force: true })
  }
}
