package bench

// The report's deeds, beside the kinds of hit. They show that a scenario has done what it says.
const (
	knockDown      = "knock_down"
	unhorsing      = "unhorsing"
	pierced        = "pierced"
	bash           = "bash"
	equipped       = "equip"
	workWon        = "work_won"
	workTaken      = "work_taken"
	objectHandover = "object_handover"
	objectHit      = "object_hit"
	stoneThrown    = "stone_thrown"
	ladderClimbed  = "ladder_climbed"
	towerLeft      = "tower_left"
	gatePassed     = "gate_passed"
	boarded        = "boarded"
	overboard      = "overboard"
)
