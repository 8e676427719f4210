package game

// A Bot is a client that only reacts, so that it runs alike on a socket and
// in-process. It knows what the wire tells it and nothing else.
type Bot interface {
	// Start is called when the connection opens.
	Start(link Link)
	// Hear is called for each message from the server; a line comes without its
	// newline. The message is valid only during the call.
	Hear(msg []byte, link Link)
}

// A Link is a bot's connection. It may be used only during the bot's own calls.
type Link interface {
	// Send sends one message, which it copies; a line goes without its newline.
	Send(msg []byte)
	// Close hangs up, after what was sent.
	Close()
	// Spawn opens one more connection to the same server, for another bot.
	Spawn(bot Bot)
}
