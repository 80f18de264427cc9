import picomatch from 'picomatch'
import type { GitPath } from './paths.ts'

const options = { dot: true, nocase: true }

const secretName = picomatch(
  [
    '{.env,.env.*,.env-*,*.env,.envrc,.dev.vars}',
    '*.{pem,key,p8,p12,pfx,ppk,jks,keystore,kdbx}',
    'id_{rsa,dsa,ecdsa,ed25519}*',
    '{.netrc,.npmrc,.pypirc,.pgpass,.htpasswd,.git-credentials,.dockercfg,.vault-token,kubeconfig}',
    '{credentials,secrets,.credentials,.secrets}',
    '{,*[._-],.}{credentials,secret,secrets}.{json,yaml,yml,toml,ini,txt,csv}',
    '{client_secret,service-account,service_account,serviceaccount}*.json',
    '*.{tfvars,tfstate,tfstate.backup}',
  ],
  options,
)

const harmlessName = picomatch(
  [
    '*.{example,sample,template,dist,defaults}{,.*}',
    '{example,sample,template}.*',
    '*.{pub,md,js,mjs,cjs,ts}',
  ],
  options,
)

const secretFolders = new Set(['.ssh', '.aws', '.gnupg', '.kube'])

/** Judges by name alone, so that the same files are held back whatever is in them today. */
export function looksSecret(path: GitPath): boolean {
  const folders = path.split('/')
  const name = folders.pop() ?? ''
  return folders.some((folder) => secretFolders.has(folder)) || (secretName(name) && !harmlessName(name))
}
