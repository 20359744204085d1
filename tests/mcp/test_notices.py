def test_status_tells_of_a_notice_that_it_collects_and_pull_does_not_repeat_it(alice, bob, host):
    alice.run("rotate", "--yes")
    agent = host(bob)
    assert "alice has a new key" in agent.call("status") and "new key" not in agent.call("pull")


def test_a_notice_that_take_collects_is_not_lost(world, host):
    alice, bob, carol = world.team("alice", "bob", "carol")
    alice.send(bob), carol.run("rotate", "--yes")
    agent = host(bob)
    agent.call("take")
    assert "carol has a new key" in agent.call("status")
