import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Service, ServiceSpec } from './manager.ts'

/** Quotes a word for a unit file. % is doubled because it starts a specifier even between quotes. */
const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`

export function systemdService({ suffix, command: [program, ...args], searchPath }: ServiceSpec): Service {
  const unit = `crewmesh${suffix}.service`
  // systemd expands variables in arguments, but not in the program or Environment, so only arguments escape
  // $.
  const words = [program, ...args.map((word) => word.replaceAll('$', '$$$$'))]
  return {
    file: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', unit),
    text: `[Unit]
Description=crewmesh station

[Service]
ExecStart=${words.map(quote).join(' ')}
Environment=${quote(`PATH=${searchPath}`)}
# "crewmesh stop" ends it with status 0, and is not undone.
Restart=on-failure
RestartSec=5
# The station ends its own agents, once it has noted where they were.
KillMode=mixed

[Install]
WantedBy=default.target
`,
    register: [
      ['systemctl', '--user', 'daemon-reload'],
      ['systemctl', '--user', 'enable', unit],
    ],
    start: ['systemctl', '--user', 'restart', unit],
    unregister: ['systemctl', '--user', 'disable', '--now', unit],
    advice: 'To have it start at boot and outlast your login, run `loginctl enable-linger`.',
  }
}
