import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Service, ServiceSpec } from './manager.ts'

const string = (text: string) =>
  `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`

export function launchdService({ suffix, command, searchPath }: ServiceSpec): Service {
  const label = `crewmesh.station${suffix}`
  const domain = `gui/${process.getuid?.()}`
  const file = join(homedir(), 'Library/LaunchAgents', `${label}.plist`)
  return {
    file,
    text: `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  ${string(label)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    <key>PATH</key>
    ${string(searchPath)}
  </dict>
  <key>RunAtLoad</key>
  <true/>
  <!-- "crewmesh stop" ends it with status 0, and is not undone. -->
  <key>KeepAlive</key>
  <dict>
    <key>SuccessfulExit</key>
    <false/>
  </dict>
</dict>
</plist>
`,
    register: [['launchctl', 'enable', `${domain}/${label}`]],
    start: ['launchctl', 'bootstrap', domain, file],
    unregister: ['launchctl', 'bootout', `${domain}/${label}`],
    advice: 'It runs while you are logged in to the desktop.',
  }
}
