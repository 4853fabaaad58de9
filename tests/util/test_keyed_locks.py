import weakref

from gamed.util.keyed_locks import KeyedLocks


def test_a_key_has_one_lock_while_it_is_in_use_and_none_after():
    locks = KeyedLocks()
    held = locks["a"]
    held.acquire()
    assert locks["a"].locked and not locks["b"].locked
    gone = weakref.ref(held)
    del held
    assert gone() is None
