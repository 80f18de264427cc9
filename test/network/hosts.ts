import { execFile, execFileSync } from 'node:child_process'
import { promisify } from 'node:util'
import { onTestFinished } from 'vitest'
import { bin } from '../support/cli.ts'
import { TestStation } from '../support/stations.ts'

export const sh = (script: string) => execFileSync('sh', ['-ec', script], { encoding: 'utf8' })

let made = 0

/** A machine: a network namespace of its own. */
export class Host {
  readonly id = `h${process.pid}-${made++}`

  constructor() {
    // This /run is the suite's own, like all its mounts.
    sh(
      `flock /tmp sh -c 'mountpoint -q /run/netns || { mount -t tmpfs none /run; ip netns add first; }'; ip netns add ${this.id}`,
    )
    this.run('ip link set lo up')
    onTestFinished(() => void sh(`ip netns del ${this.id}`))
  }

  run(script: string): string {
    return execFileSync('ip', ['netns', 'exec', this.id, 'sh', '-ec', script], { encoding: 'utf8' })
  }

  /** Replaces its firewall. */
  filter(hook: 'input' | 'output' | 'forward', ...rules: string[]): void {
    this.run(
      `nft -f - <<E\ntable inet wall\ndelete table inet wall\ntable inet wall { chain only { type filter hook ${hook} priority 0; ${rules.map((rule) => `${rule};`).join(' ')} }; }\nE`,
    )
  }

  /** Joins it to a switch, as eth0 unless it has one. */
  plug(to: Switch, address: string, device = 'eth0'): this {
    const port = `p${made++}`
    to.run(
      `ip link add ${port} type veth peer name ${device} netns ${this.id}; ip link set ${port} master switch up`,
    )
    this.run(
      `ip addr add ${address} dev ${device}${address.includes(':') ? ' nodad' : ''}; ip link set ${device} up`,
    )
    return this
  }

  /** Starts a station on it, which by default listens on all its interfaces. */
  async station(name: string, inviter?: TestStation, ...more: string[]): Promise<TestStation> {
    const station = new TestStation(name)
    const how = inviter ? ['join', (await inviter.client.invite()).invite] : ['init']
    return this.launch(station, ...how, '--station', name, ...more)
  }

  async launch(station: TestStation, ...args: string[]): Promise<TestStation> {
    const { stdout } = await promisify(execFile)('ip', [
      'netns',
      'exec',
      this.id,
      process.execPath,
      bin,
      '--home',
      station.home,
      '--json',
      ...args,
    ])
    return station.attach(JSON.parse(stdout))
  }
}

export class Switch extends Host {
  constructor() {
    super()
    this.run('ip link add name switch type bridge mcast_snooping 0; ip link set switch up')
  }
}

/** A machine on a private network, behind a router that lets nothing in. Every such network has the same addresses. */
export function behindNat(internet: Switch, publicAddress: string) {
  const lan = new Switch()
  const router = new Host().plug(internet, publicAddress).plug(lan, '192.168.1.1/24', 'eth1')
  router.run(`echo 1 > /proc/sys/net/ipv4/ip_forward
    nft 'table ip nat { chain out { type nat hook postrouting priority 100; oifname eth0 masquerade random; }; }'`)
  const host = new Host().plug(lan, '192.168.1.2/24')
  host.run('ip route add default via 192.168.1.1')
  return { host, router }
}
