package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Curve is the outcome of Sweep, from the least budget to the greatest.
type Curve struct {
	Points []curvePoint `json:"points"`
}

// curvePoint is the report of the battle at one budget.
type curvePoint struct {
	BudgetKbps int `json:"budget_kbps"`
	*Report
}

// Sweep fights the same battle once at each budget, against servers that ServeCommand starts.
func Sweep(ctx context.Context, o Options, budgetsKbps []int) (*Curve, error) {
	if o.Server != "" || len(o.ServeCommand) == 0 {
		return nil, errors.New("a sweep needs a command to start its own servers")
	}
	if len(budgetsKbps) == 0 {
		return nil, errors.New("--budgets is empty; give some, such as 256,512")
	}
	budgetsKbps = slices.Compact(slices.Sorted(slices.Values(budgetsKbps)))
	if budgetsKbps[0] <= 0 {
		return nil, fmt.Errorf("--budgets has %d; each must be above 0", budgetsKbps[0])
	}
	curve := new(Curve)
	for _, kbps := range budgetsKbps {
		label := fmt.Sprintf("%d kbit/s", kbps)
		report, err := Run(ctx, o.withBudget(kbps).labelled(label))
		if err != nil {
			return nil, fmt.Errorf("at %s: %w", label, err)
		}
		curve.Points = append(curve.Points, curvePoint{kbps, report})
	}
	return curve, nil
}

// Err says at which budgets the battle failed.
func (c *Curve) Err() (err error) {
	for _, p := range c.Points {
		if failure := p.Err(); failure != nil {
			err = errors.Join(err, fmt.Errorf("at %d kbit/s: %w", p.BudgetKbps, failure))
		}
	}
	return err
}

// Table returns the curve for people.
func (c *Curve) Table() string {
	return c.Points[0].setting + " Errors and latency are p99.\n\n" + aligned(c.rows())
}

func (c *Curve) rows() [][]string {
	rows := [][]string{{"Budget, kbit/s", "Down, kbit/s", "Near, m", "Near yaw", "Far, m", "Longest gap, ms", "Events, ms", "Shed", "Refused"}}
	for _, p := range c.Points {
		rows = append(rows, []string{
			strconv.Itoa(p.BudgetKbps), fmt.Sprintf("%.0f", p.DownKbpsMax), fmt.Sprintf("%.3f", p.NearErrorP99M),
			fmt.Sprintf("%.1f°", p.NearYawErrorP99Deg), fmt.Sprintf("%.3f", p.FarErrorP99M), fmt.Sprintf("%.0f", p.UpdateGapMaxMs),
			fmt.Sprintf("%.0f", p.EventLatencyP99Ms), strconv.Itoa(p.ActionsShed), strconv.Itoa(p.honestRefusals()),
		})
	}
	return rows
}
