package host

// NewBots is for the tests in package host_test. They cannot be in this package, because the games import it.
var NewBots = Options.newBots
