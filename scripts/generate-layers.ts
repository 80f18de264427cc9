// Turns layers/order.ts into Biome's rules. Of the overrides that match a file only the last sets the rule's options,
// so each one repeats the bans of the folder around it.
import { writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { features, layers } from './layers/order.ts'

type Ban = { group: string[]; message: string }

const ioModules = 'fs net child_process timers dgram dns http https http2 tls worker_threads cluster readline'

const extraBans: Record<string, Ban[]> = {
  crew: [
    {
      group: [
        ...ioModules.split(' ').flatMap((name) => [`node:${name}`, `node:${name}/*`]),
        ...['level', '*-level', 'libp2p', '@libp2p/**', '@chainsafe/**'],
      ],
      message: 'crew/ does no I/O, so that a simulator can run it.',
    },
  ],
}

function bansOf(layer: string): Ban[] {
  const allowed = layers[layer] ?? []
  const others = Object.keys(layers).filter((other) => other !== layer && !allowed.includes(other))
  const message = `${layer}/ imports ${allowed.length > 0 ? `only ${allowed.join('/, ')}/` : 'no other layer'}.`
  return [{ group: [`../**/{${others.join(',')}}/**`], message }, ...(extraBans[layer] ?? [])]
}

const restrict = (includes: string[], patterns: Ban[]) => ({
  includes,
  linter: { rules: { style: { noRestrictedImports: { level: 'error', options: { patterns } } } } },
})

const plugin = (name: string, includes: string[]) => ({
  includes,
  plugins: [`./scripts/layers/${name}.grit`],
})

function featureRules(layer: string) {
  return features.slice(0, -1).map((feature, index) => {
    const later = features.slice(index + 1).join(',')
    const ban = {
      group: [`../{${later}}/**`, `../../{${later}}/**`],
      message: `${feature}/ imports only the features before it in scripts/layers/order.ts.`,
    }
    // The list of views names every feature.
    return restrict([`src/${layer}/${feature}/**`, '!src/crew/kernel/crew.ts'], [...bansOf(layer), ban])
  })
}

const noCycles = (ignoreTypes: boolean) => ({
  rules: { suspicious: { noImportCycles: { level: 'error', options: { ignoreTypes } } } },
})

const overrides = [
  ...Object.keys(layers).map((layer) => restrict([`src/${layer}/**`], bansOf(layer))),
  ...featureRules('crew'),
  ...featureRules('station'),
  restrict(
    ['src/output/model/**'],
    [
      ...bansOf('output'),
      {
        group: ['node:*', 'node:*/*', '../terminal/**'],
        message: 'output/model/ must run in a browser too.',
      },
    ],
  ),
  // In the station not even types may go round in a circle. In crew/ they do, through the `Crew` type.
  { includes: ['src/station/**'], linter: noCycles(false) },
  plugin('client-types-only', ['src/client/**']),
  plugin('one-write', ['src/station/**', '!src/station/kernel/write.ts']),
  plugin('operations-apart', [
    'src/station/**',
    '!**/*operations.ts',
    '!**/tools.ts',
    '!src/station/server/**',
  ]),
]

export const rulesFile = fileURLToPath(new URL('layers/rules.json', import.meta.url))

/** One override to a line, which keeps the file short and its diffs readable. */
export const layerRules = `{
"linter": ${JSON.stringify(noCycles(true))},
"overrides": [
${overrides.map((override) => JSON.stringify(override)).join(',\n')}
]
}
`

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(rulesFile, layerRules)
