using System.Runtime.CompilerServices;

namespace BattleSync.Tests.Game;

/// <summary>A game that does as it is told, and keeps what it hears.</summary>
internal class PuppetGame : BattleHandler<Puppet>
{
    private readonly int thread = Environment.CurrentManagedThreadId;

    public List<Puppet> Puppets { get; } = [];

    public List<Refusal> Refusals { get; } = [];

    public List<AcceptedHit<Puppet>> Hits { get; } = [];

    public List<(Puppet Agent, AgentAction Action)> Actions { get; } = [];

    public List<(Drop Drop, ClientId Winner)> PickUps { get; } = [];

    public List<Drop> Drops { get; } = [];

    public int TakeOvers { get; private set; }

    public int StanceChanges { get; private set; }

    /// <summary>Hears of each stance that the game is told.</summary>
    public Action<Puppet>? Restanced { get; set; }

    /// <summary>Hears the name of each method that is called for an agent, before that does its work.</summary>
    public Action<string, Puppet>? Called { get; set; }

    public Battle<Puppet> Battle { get; private set; } = null!;

    public IEnumerable<string> Picture => Puppets.OrderBy(puppet => puppet.Tag).Select(puppet => puppet.ToString());

    public Puppet this[uint tag] => Puppets.Single(puppet => puppet.Tag == tag);

    public static PuppetGame Enter(Seat seat, params Puppet[] army) => Enter(new PuppetGame(), seat, army);

    public static T Enter<T>(T game, Seat seat, params Puppet[] army) where T : PuppetGame
    {
        game.Battle = seat.Enter(game, game.Enlist(army, seat.Side));
        return game;
    }

    public static PuppetGame Resume(Seat seat)
    {
        var game = new PuppetGame();
        game.Battle = seat.Resume(game);
        return game;
    }

    public bool Has(uint tag) => Puppets.Exists(puppet => puppet.Tag == tag);

    public Puppet[] Enlist(Puppet[] army, Side side)
    {
        Array.ForEach(army, puppet => puppet.Side = side);
        Puppets.AddRange(army);
        return army;
    }

    public override Recruit<Puppet> Describe(Puppet agent)
    {
        var recruit = new Recruit<Puppet> { Kind = agent.Kind, Troop = $"{agent.Kind}", Tag = agent.Tag, Health = agent.Health, Mount = agent.Mount, Visuals = agent.Visuals };
        Array.ForEach(agent.Weapons, recruit.Weapons.Add);
        return recruit;
    }

    public override Pose ReadPose(Puppet agent) => Living(agent, own: true).Pose;

    public override Puppet Spawn(AgentInfo info, Puppet? mount)
    {
        var puppet = new Puppet(info.Tag) { Kind = info.Kind, Side = info.Side, Health = info.Health, Pose = info.Pose, Mount = mount, Stance = info.Stance };
        info.Weapons.ToArray().CopyTo(puppet.Weapons, 0);
        Puppets.Add(Living(puppet));
        return puppet;
    }

    public override void Show(Puppet agent, in Pose pose) => Living(agent, own: false).Pose = pose;

    public override void Place(Puppet agent, in Pose pose) => Living(agent).Pose = pose;

    public override void SetHealth(Puppet agent, int health) => Living(agent).Health = health;

    public override void Remove(Puppet agent, Fate fate)
    {
        Living(agent).Fate = fate;
        Puppets.Remove(agent);
        if (agent.Kind == AgentKind.Horse)
        {
            Puppets.FindAll(rider => rider.Mount == agent).ForEach(rider => rider.Mount = null);
        }
    }

    public override void Remove(Puppet agent, Fate fate, KillingBlow<Puppet> blow)
    {
        agent.FelledBy = blow;
        base.Remove(agent, fate, blow);
    }

    public override void TakeOver(Puppet agent) => (Living(agent, own: false).IsOwn, TakeOvers) = (true, TakeOvers + 1);

    public override void HandOver(Puppet agent) => Living(agent, own: true).IsOwn = false;

    public override void Dress(Puppet agent, byte[] visuals) => Living(agent).Visuals = visuals;

    public override void SetMount(Puppet rider, Puppet? horse) => Living(rider).Mount = horse;

    public override void SetStance(Puppet agent, in Stance stance)
    {
        Living(agent, own: false).Stance = stance;
        StanceChanges++;
        Restanced?.Invoke(agent);
    }

    public override void SetWeapon(Puppet agent, int slot, in Weapon weapon) => Living(agent).Weapons[slot] = weapon;

    public override void OnAction(Puppet agent, AgentAction action) => Actions.Add((Living(agent), action));

    public override void OnHit(AcceptedHit<Puppet> hit) => Hits.Add(hit);

    public override void OnDropped(Drop drop) => Drops.Add(drop);

    public override void OnPickedUp(Drop drop, ClientId winner, Puppet? agent)
    {
        Drops.RemoveAll(lying => lying.Id == drop.Id);
        PickUps.Add((drop, winner));
    }

    public override void OnRefused(Puppet? agent, Refusal refusal) => Refusals.Add(refusal);

    public override void OnNotFielded(Puppet agent, Refusal refusal)
    {
        Refusals.Add(refusal);
        base.OnNotFielded(agent, refusal);
    }

    /// <summary>Holds the library to what it promises every handler.</summary>
    private Puppet Living(Puppet agent, bool? own = null, [CallerMemberName] string method = "")
    {
        Check.That(Environment.CurrentManagedThreadId == thread, "staying on the game's thread");
        Check.That(agent.Fate is null, "leaving removed agents alone");
        Check.That(own is null || own == agent.IsOwn, "knowing who simulates an agent");
        Called?.Invoke(method, agent);
        return agent;
    }
}
