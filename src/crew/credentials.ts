import type { Admission } from '../base/generated/records.ts'
import { type Identity, isSignedBy } from '../log/identity.ts'
import { admissionShape } from './kinds.ts'

type Grant = Omit<Admission, 'signature'>

const statement = (crew: string, { station, name, admin, invite, by }: Grant) =>
  Buffer.from([crew, station, name, admin ? 'admin' : 'member', invite, by].join('\n'))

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

/** Whether a chain of admissions leads from the founder, through admins only, to this station. */
export function provesMembership(
  crew: string,
  founder: string,
  chain: Admission[],
  station: string,
): boolean {
  let holder = { station: founder, admin: true }
  for (const admission of chain) {
    if (!holder.admin || admission.by !== holder.station || !isGenuine(crew, admission)) return false
    holder = admission
  }
  return holder.station === station
}
