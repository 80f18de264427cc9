export interface Finding {
  check: 'node' | 'git' | 'disk' | 'station' | 'background' | 'agents' | 'reachability' | 'clocks'
  /** A `warning` limits what the crew can do, and `failed` stops something that has been set up. */
  state: 'ok' | 'warning' | 'failed' | 'skipped'
  detail: string
  remedy: string | null
}

/** The ways in which one check can turn out. Whatever is wrong comes with its remedy. */
export function outcomesOf(check: Finding['check']) {
  const wrong =
    (state: Finding['state']) =>
    (detail: string, remedy: string): Finding => ({ check, state, detail, remedy })
  return {
    ok: (detail: string): Finding => ({ check, state: 'ok', detail, remedy: null }),
    skipped: (detail: string): Finding => ({ check, state: 'skipped', detail, remedy: null }),
    warning: wrong('warning'),
    failed: wrong('failed'),
  }
}
