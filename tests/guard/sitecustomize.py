"""Python imports this at start-up in every process that a test starts."""

import network_guard

network_guard.install()
