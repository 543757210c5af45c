namespace BattleSync.Sample;

/// <summary>The battle side of a mod: it ties the game's soldiers to the battle.</summary>
internal sealed class Mission : BattleHandler<Soldier>
{
    private const int SwordSlot = 0, SwordDamage = 40;

    private readonly List<Soldier> soldiers;
    private readonly Battle<Soldier> battle;
    private readonly Action<string> log;

    public Mission(Seat seat, int men, Action<string> log)
    {
        this.log = log;
        soldiers = [.. Enumerable.Range(0, men).Select(place => Soldier.InLine(seat.Side, place))];
        battle = seat.Enter(this, soldiers);
        battle.Ready();
    }

    public void OnFrame(float elapsedS)
    {
        if (battle.Seat.Stage.Phase == Phase.Fighting)
        {
            foreach (var soldier in soldiers.Where(soldier => soldier.HasAi))
            {
                if (soldier.Think(soldiers, elapsedS) is { } struck)
                {
                    battle.Swing(soldier, SwordSlot);
                    var effect = new HitEffect { Direction = soldier.Facing };
                    battle.Claim(new Hit<Soldier> { Attacker = soldier, Victim = struck, Damage = SwordDamage, Slot = SwordSlot, Effect = effect }); // SetHealth follows
                }
            }
        }
        foreach (var soldier in soldiers.Where(soldier => soldier.HasAi))
        {
            battle.SetStance(soldier, StanceOf(soldier)); // only changes are sent
        }
        battle.Update();
    }

    public override Recruit<Soldier> Describe(Soldier agent) =>
        new() { Troop = "recruit", Health = agent.Health, Stance = StanceOf(agent), Weapons = { new Weapon { MaxDamage = SwordDamage } } };

    public override Pose ReadPose(Soldier agent) => new() { Position = agent.Position, LookDirection = agent.Facing, MoveDirection = agent.Facing };

    public override Soldier Spawn(AgentInfo info, Soldier? mount)
    {
        var soldier = new Soldier(info.Side) { Position = info.Pose.Position, Health = info.Health };
        SetStance(soldier, info.Stance);
        soldiers.Add(soldier);
        return soldier;
    }

    public override void Show(Soldier agent, in Pose pose) => (agent.Position, agent.Facing) = (pose.Position, pose.LookDirection);

    public override void SetStance(Soldier agent, in Stance stance) => agent.Animation = (stance.Channel0.Animation, stance.Channel0.Progress);

    public override void SetHealth(Soldier agent, int health) => agent.Health = health;

    public override void Remove(Soldier agent, Fate fate)
    {
        agent.Health = 0;
        soldiers.Remove(agent);
    }

    public override void TakeOver(Soldier agent) => agent.HasAi = true;

    public override void HandOver(Soldier agent) => agent.HasAi = false;

    public override void OnRefused(Soldier? agent, Refusal refusal)
    {
        if (!refusal.IsBlameless)
        {
            log(refusal.ToString());
        }
    }

    private static Stance StanceOf(Soldier soldier) =>
        new() { MainHand = SwordSlot, Channel0 = new AnimationChannel(soldier.Animation.Index, soldier.Animation.Progress, Flags: 0) };
}
