import { accessSync, constants, existsSync, statfsSync } from 'node:fs'
import { dirname } from 'node:path'
import { messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { formatBytes } from '../../output/model/measures.ts'
import { runProgram } from '../run-program.ts'
import { type Finding, outcomesOf } from './finding.ts'

const oldest = { node: '20.20', nodeForAdapters: '22.0', git: '2.32' }

function isOlder(version: string, than: string): boolean {
  const rank = (text: string) => {
    const [major = 0, minor = 0] = text.split('.').map(Number)
    return major * 1000 + minor
  }
  return rank(version) < rank(than)
}

export function checkNode(version: string, agents: string[]): Finding {
  const { ok, warning, failed } = outcomesOf('node')
  const remedy = 'Install Node 22 or later from https://nodejs.org, then run `crewmesh restart`.'
  if (isOlder(version, oldest.node)) return failed(`Node ${version} is older than ${oldest.node}.`, remedy)
  const demanding = agents.filter((agent) => agent === 'claude' || agent === 'codex')
  return demanding.length > 0 && isOlder(version, oldest.nodeForAdapters)
    ? warning(`Node ${version} is too old for the adapter of ${demanding.join(' and ')}.`, remedy)
    : ok(`Node ${version}`)
}

export async function checkGit(): Promise<Finding> {
  const { ok, failed } = outcomesOf('git')
  const remedy = `Install git ${oldest.git} or later, then run \`crewmesh restart\`.`
  try {
    const [version = '0'] = (await runProgram('git', '--version')).match(/\d+(?:\.\d+)+/) ?? []
    return isOlder(version, oldest.git)
      ? failed(`git ${version} is too old to hand code over.`, remedy)
      : ok(`git ${version}`)
  } catch (error) {
    return failed(messageOf(error), remedy)
  }
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)))

export function checkDisk(home: string): Finding {
  const folder = nearestExisting(home)
  try {
    accessSync(folder, constants.W_OK)
    const { bavail, bsize } = statfsSync(folder)
    return checkFreeSpace(bavail * bsize, home)
  } catch {
    return outcomesOf('disk').failed(`${folder} cannot be written to.`, 'Give --home a folder of your own.')
  }
}

export function checkFreeSpace(freeBytes: number, home: string): Finding {
  const { ok, warning, failed } = outcomesOf('disk')
  const detail = `${formatBytes(freeBytes)} free for ${home}`
  if (freeBytes >= limits.lowDiskBytes) return ok(detail)
  const remedy = 'Make room on that disk. `crewmesh gc` removes old code and worktrees.'
  return (freeBytes < limits.fullDiskBytes ? failed : warning)(`Only ${detail}.`, remedy)
}
