import type { Admission, Removal } from '../../base/generated/records.ts'
import { type Identity, isSignedBy } from '../../log/identity.ts'
import { admissionShape } from '../kernel/kinds.ts'

type Grant = Omit<Admission, 'signature'>

const statement = (crew: string, { station, name, admin, invite, by, successor }: Grant) =>
  Buffer.from(
    [crew, station, name, successor ? 'successor' : admin ? 'admin' : 'member', invite, by].join('\n'),
  )

/** The `invite` field of an admission that was made without an invite. */
export const noInvite = '0'.repeat(64)

export function signAdmission(crew: string, admin: Identity, grant: Omit<Grant, 'by'>): Admission {
  const signed = { ...grant, by: admin.station }
  return { ...signed, signature: admin.sign('admission', statement(crew, signed)) }
}

export function isGenuine(crew: string, admission: Admission): boolean {
  return (
    admissionShape.safeParse(admission).success &&
    isSignedBy(admission.by, 'admission', statement(crew, admission), admission.signature)
  )
}

/** Whether a chain of admissions leads from a root key to a station, through admins and successors only. */
export function provesMembership(
  crew: string,
  roots: string[],
  chain: Admission[],
  station: string,
): boolean {
  let holder = { station: roots.find((root) => root === chain[0]?.by), admin: true }
  for (const admission of chain) {
    const { by, successor } = admission
    if (!(holder.admin || successor) || by !== holder.station || !isGenuine(crew, admission)) return false
    holder = { station: admission.station, admin: successor ? holder.admin : admission.admin }
  }
  return holder.station === station
}

const cutStatement = (crew: string, { station, heads }: Omit<Removal, 'signature'>) =>
  Buffer.from([crew, station, ...heads].join('\n'))

export const signRemoval = (
  crew: string,
  recovery: Identity,
  removal: Omit<Removal, 'signature'>,
): Removal => ({
  ...removal,
  signature: recovery.sign('removal', cutStatement(crew, removal)),
})

export const isRemovalBy = (crew: string, recoveryKey: string, removal: Removal): boolean =>
  removal.signature.length > 0 &&
  isSignedBy(recoveryKey, 'removal', cutStatement(crew, removal), removal.signature)
