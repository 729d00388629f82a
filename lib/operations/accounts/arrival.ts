import { type Db, inTransaction } from '@/db/open';
import { personById, updatePerson } from '@/db/queries/accounts';
import { auditIn } from '@/lib/operations/audit';
import { actorOf, isMachineOwner } from './person';

/** Notes a sign-in. The first turns an invited person into an active one. */
export function noteSignIn(db: Db, id: string): void {
  inTransaction(db, () => {
    const person = personById(db, id);
    if (!person) return;
    updatePerson(db, id, { signedInAt: new Date().toISOString() });
    if (person.signedInAt || isMachineOwner(person)) return;
    auditIn(db, { actor: actorOf(person) }, 'account.join', { subject: person.name })('done', {});
  });
}
