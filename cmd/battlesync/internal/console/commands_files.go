package console

import (
	"context"
	"errors"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
)

func fileCommands() []command {
	const background = " It goes on in the background, with file_progress events, and is answered when file_ended comes."
	return []command{
		{"send-file PATH PLAYER...", "Offers a file of up to 256 MB to others in the lobby." + background, sendFile},
		{"fetch-file PATH [FILE]", "Takes a file that is on offer, by its number or else the latest, and puts it at a path of your choice, in place of what is there." + background, fetchFile},
		{"decline-file [FILE]", "Turns down a file that is on offer, by its number or else the latest.", func(c *call) (record.Fields, error) {
			number, offer := c.takeFileOffer(c.argument(0))
			if c.err == nil {
				c.player.DeclineFile(offer)
			}
			return record.Of("file", number), c.err
		}},
		{"cancel-file [FILE]", "Stops sending or fetching a file, by its number or else the latest.", cancelFile},
	}
}

func (c *call) takeFileOffer(text string) (number uint32, offer client.FileOffer) {
	number = idOf[uint32](c, "the file", text, 0)
	if c.err != nil {
		return 0, offer
	}
	number, offer, found := takeNumbered(&c.files, c.files.offers, number)
	if !found {
		c.fail(refuse(reasonNoFile, "no such file is on offer; file_offered tells of one"))
	}
	return number, offer
}

func (c *call) path() string {
	if c.argument(0) == "" {
		c.malformed("the path is empty")
	}
	return c.argument(0)
}

func sendFile(c *call) (record.Fields, error) {
	path := c.path()
	var to []client.ID
	for _, text := range c.arguments[1:] {
		to = append(to, c.playerNamed(text))
	}
	if c.err != nil {
		return nil, c.err
	}
	return c.transfer(c.files.nextNumber(), path, func(ctx context.Context, progress func(client.ID, int64, int64)) error {
		return c.player.SendFile(ctx, path, to, progress)
	})
}

func fetchFile(c *call) (record.Fields, error) {
	path := c.path()
	number, offer := c.takeFileOffer(c.argument(1))
	if c.err != nil {
		return nil, c.err
	}
	return c.transfer(number, path, func(ctx context.Context, progress func(client.ID, int64, int64)) error {
		return c.player.FetchFile(ctx, offer, path, func(bytes, ofBytes int64) { progress(offer.From, bytes, ofBytes) })
	})
}

// transfer moves a file in the background, and then concludes the command.
func (c *call) transfer(number uint32, path string, move func(context.Context, func(player client.ID, bytes, ofBytes int64)) error) (record.Fields, error) {
	ctx, cancel := context.WithCancel(c.life)
	c.files.start(number, cancel)
	named := record.Of("file", number, "path", path)
	c.announce(inLobby, record.FileStarted, named)
	c.seeking.Go(func() {
		defer cancel()
		var progress fileProgress
		err := move(ctx, func(player client.ID, bytes, ofBytes int64) {
			if progress.isNews(player, bytes, ofBytes) {
				c.announce(inLobby, record.FileProgress, record.Of("file", number, "player", player, "bytes", bytes, "size_bytes", ofBytes))
			}
		})
		takeNumbered(&c.files, c.files.moving, number)
		var reason string
		if err != nil && ctx.Err() != nil {
			err = ctx.Err()
		} else if missed, ok := errors.AsType[*client.ReceiverError](err); ok {
			err = refuse(missed.Reason, "%v", err)
		}
		if err != nil {
			reason, _ = record.Reason(err)
		}
		c.conclude(named, err)
		c.announce(inLobby, record.FileEnded, named.With("whole", err == nil, "reason", record.Optional(reason)))
	})
	return nil, errPending
}

func cancelFile(c *call) (record.Fields, error) {
	number := idOf[uint32](c, "the file", c.argument(0), 0)
	if c.err != nil {
		return nil, c.err
	}
	number, cancel, found := takeNumbered(&c.files, c.files.moving, number)
	if !found {
		return nil, refuse(reasonNoFile, "no such file is being sent or fetched")
	}
	cancel()
	return record.Of("file", number), nil
}
