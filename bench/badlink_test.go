package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/battlesync/battlesync/server"
)

func TestReferenceBattleOnADreadfulLink(t *testing.T) {
	skipIfShort(t)
	for seed := range uint64(10) {
		for _, churn := range []bool{false, true} {
			t.Run(fmt.Sprintf("seed=%d,churn=%v", seed+1, churn), func(t *testing.T) {
				o := reference()
				o.RTT, o.Jitter, o.Loss, o.Seed, o.Churn = 300*time.Millisecond, 80*time.Millisecond, 0.15, seed+1, churn
				expectNoFault(t, simulate(t, server.Config{}, o))
			})
		}
	}
}
