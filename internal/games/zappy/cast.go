package zappy

import (
	"context"
	"net"

	"example.com/rewind/internal/cast"
	zappycast "example.com/rewind/internal/games/zappy/cast"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

// CastInfo implements [cast.Castable].
func (Game) CastInfo() cast.Info {
	return cast.Info{Title: "Zappy", SpeedRequest: wire.Sst.String(), MaxSide: wire.MaxSide, MaxFrequency: wire.MaxFrequency}
}

// Cast implements [cast.Castable].
func (Game) Cast(ctx context.Context, rec *replay.Recording, conn net.Conn, opts cast.Options) {
	zappycast.Play(ctx, rec, conn, opts)
}
