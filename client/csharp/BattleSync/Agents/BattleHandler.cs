namespace BattleSync;

/// <summary>
/// Connects a battle to the game. The abstract methods keep every player's picture the same; the virtual ones make it
/// look alive. All run on the game's thread, within <see cref="BattleSyncClient.Poll"/> or a call of the battle's, and may call the battle.
/// </summary>
/// <typeparam name="TAgent">The mod's own class of agent. Agents are told apart by reference.</typeparam>
public abstract class BattleHandler<TAgent> where TAgent : class
{
    /// <summary>Describes one of the player's agents, once, when it is fielded.</summary>
    public abstract Recruit<TAgent> Describe(TAgent agent);

    /// <summary>Returns where an agent that this client simulates is now. It is called for each on every frame, and when one acts or strikes.</summary>
    public abstract Pose ReadPose(TAgent agent);

    /// <summary>Creates an agent that somebody else fielded. A horse comes before its rider.</summary>
    /// <param name="info">What it is, and where.</param>
    /// <param name="mount">The horse that it sits on, if any.</param>
    /// <returns>A new object, or null if the game cannot create it. The server then withdraws an enemy, within its limits, and <see cref="Seat.TroopUnspawned"/> follows.</returns>
    public abstract TAgent? Spawn(AgentInfo info, TAgent? mount);

    /// <summary>Puts an agent that somebody else simulates where it should be shown. It is called for each on every frame.</summary>
    public abstract void Show(TAgent agent, in Pose pose);

    /// <summary>Sets any agent's health. Nothing else may change it, not even a hit between this client's own agents.</summary>
    public abstract void SetHealth(TAgent agent, int health);

    /// <summary>Takes any agent off the field for good, also one that the game has withdrawn. Its rider or its horse stays.</summary>
    public abstract void Remove(TAgent agent, Fate fate);

    /// <summary>This client is now to simulate an agent, as when its owner's link has broken. It has just been placed.</summary>
    public abstract void TakeOver(TAgent agent);

    /// <summary>Somebody else now simulates an agent, so it is only shown.</summary>
    public abstract void HandOver(TAgent agent);

    /// <summary>Creates a man whom the server has called from the reserves of a party that this client simulates, with his AI on and any horse.</summary>
    /// <remarks><see cref="Describe"/> follows, for him and his <see cref="Recruit{TAgent}.Mount"/>. The library fills in his troop and his tag.</remarks>
    /// <returns>A new object. With null he never comes: every player gets <see cref="Seat.TroopUnspawned"/>, and the result counts him among the reserves.</returns>
    /// <exception cref="NotSupportedException">It is not overridden, which only a mod that declares no troops may leave out.</exception>
    public virtual TAgent? Muster(MusteredMan man) => throw new NotSupportedException("the server calls for declared troops, so the BattleHandler must override Muster");

    /// <summary>An ally wants this client to simulate some of its troops. By default they are accepted.</summary>
    public virtual void OnTroopsOffered(TroopOffer<TAgent> offer) => offer.Accept();

    /// <summary>Moves one of this client's own agents at once: after a refused move, and before it is taken over. By default it calls <see cref="Show"/>.</summary>
    public virtual void Place(TAgent agent, in Pose pose) => Show(agent, pose);

    /// <summary>Takes an agent off the field that a hit has felled. By default, and if the game or its link had fallen behind, the other overload is called.</summary>
    public virtual void Remove(TAgent agent, Fate fate, KillingBlow<TAgent> blow) => Remove(agent, fate);

    /// <summary>Puts an object exactly where it should be shown: at first, and on each frame in which it has moved, just before the agents are shown.</summary>
    /// <remarks>For one that has just become this client's, it comes within Poll, and says where to carry on from. If it is not overridden, <see cref="Seat.ObjectChanged"/> follows a moving object instead.</remarks>
    public virtual void ShowObject(ObjectId id, in ObjectPose pose)
    {
    }

    /// <summary>The server did not take one of the player's agents. It may be fielded again later. By default it is removed as withdrawn.</summary>
    public virtual void OnNotFielded(TAgent agent, Refusal refusal) => Remove(agent, Fate.Withdrawn);

    /// <summary>Gives a spawned agent its visuals, which may come seconds later. Do not change them: agents that look alike share them.</summary>
    public virtual void Dress(TAgent agent, byte[] visuals)
    {
    }

    /// <summary>Puts a rider on a horse or, with null, takes it off. It also confirms or undoes what this client has said, and throws its own riders when a blow unhorses them.</summary>
    public virtual void SetMount(TAgent rider, TAgent? horse)
    {
    }

    /// <summary>Has somebody else's agent wield or do something else, once the view has reached the change. The progress is what the animations have by then.</summary>
    /// <remarks>It is not called for progress alone. An agent far from the focus may skip some changes, but not the last.</remarks>
    public virtual void SetStance(TAgent agent, in Stance stance)
    {
    }

    /// <summary>Changes what an agent has in a slot: after a drop, a pick-up or a blow to a shield, and when somebody else's agent is equipped or spends a missile.</summary>
    public virtual void SetWeapon(TAgent agent, int slot, in Weapon weapon)
    {
    }

    /// <summary>Plays the action of somebody else's agent. It is held back until the view has reached it.</summary>
    public virtual void OnAction(TAgent agent, AgentAction action)
    {
    }

    /// <summary>Shows a hit, after <see cref="SetHealth"/>. If the game or its link falls behind, some are left out, and only their sum is set.</summary>
    public virtual void OnHit(AcceptedHit<TAgent> hit)
    {
    }

    /// <summary>Something lies on the ground: at first, and whenever something is laid down.</summary>
    public virtual void OnDropped(Drop drop)
    {
    }

    /// <summary>A drop has left the ground.</summary>
    /// <param name="drop">What it was.</param>
    /// <param name="winner">Whose claim came first; the default if it vanished.</param>
    /// <param name="agent">Who has it now, if anybody.</param>
    public virtual void OnPickedUp(Drop drop, ClientId winner, TAgent? agent)
    {
    }

    /// <summary>The server refused something of this client's. After a move, the agent has already been placed back.</summary>
    /// <param name="agent">Who did it, if that one is still there.</param>
    /// <param name="refusal">What, and why.</param>
    public virtual void OnRefused(TAgent? agent, Refusal refusal)
    {
    }
}
