package csharp_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// goPlayersVariable has a join string, and makes the test's program what TwoFriendsFromAfar is in C#.
const goPlayersVariable = "BATTLESYNC_TEST_JOIN"

func playInGo(join string) {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), programTimeout)
	defer cancel()
	began, options := time.Now(), client.Options{Lobby: rand.Text()}
	first, err := client.Dial(ctx, join, options)
	must(err)
	took := time.Since(began)
	second, err := client.Dial(ctx, join, options)
	must(err)
	battles, err := standin.Meet(ctx, []*client.Client{first, second}, "Sargot")
	must(err)
	for _, b := range battles {
		must(errors.Join(b.Enter(client.Army{Agents: []client.Recruit{{Health: 100}}}), b.Ready()))
	}
	fmt.Println(took.Milliseconds())

	ways := make(chan client.Way)
	go func() {
		defer close(ways)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			ways <- client.Way(lines.Text())
		}
	}()
	var pose client.Pose
	var wanted client.Way
	for breaks := 0; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		select {
		case wanted = <-ways:
			if pose.Position.X++; wanted == "" {
				return
			}
		default:
		}
		for _, b := range battles {
			for _, event := range b.Poll() {
				if _, isBroken := event.(client.Interrupted); isBroken {
					breaks++
				}
			}
			_ = b.Move(0, pose) // during a long break he is not ours
			b.Flush(time.Now())
		}
		if seen, _ := battles[1].Sample(1, time.Now()); seen.Position == pose.Position && wanted != "" && first.Way() == wanted && second.Way() == wanted {
			fmt.Println(breaks)
			wanted = ""
		}
	}
	log.Printf("the ways are %s and %s, and not %s", first.Way(), second.Way(), wanted)
}
