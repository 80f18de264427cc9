// Runs stations on networks of their own, with routers, firewalls and small disks, all inside one namespace.
import { requireNamespaces, runSuite } from './namespace.ts'

requireNamespaces('nft', 'bwrap')
runSuite('network')
