using BattleSync.Motion;
using BattleSync.Stances;

namespace BattleSync.Scenes;

/// <summary>An agent's stance: the latest word on it, how far the view has got, and the changes between the two.</summary>
internal sealed class MirrorStance
{
    /// <summary>So many changes wait for the view to reach them. A game that does not poll gets only the latest.</summary>
    public const int MaxHeld = 8;

    /// <summary>They lead from Shown to Newest, oldest first. While the agent is ours, they are what the server has said meanwhile.</summary>
    private readonly StanceChange[] held = new StanceChange[MaxHeld];

    /// <summary>By part, the newest frame that has brought it, since frames come in any order.</summary>
    private readonly long[] broughtBy = new long[Part.Count];
    private int heldCount;

    /// <summary>The server's latest word or, while the agent is ours, the game's.</summary>
    public StanceState Newest { get; } = new();

    public StanceState Shown { get; } = new();

    public bool HasHeld => heldCount > 0;

    /// <summary>Whether the scene has it among those with changes to play.</summary>
    public bool IsListed { get; set; }

    public void ForgetFrames() => Array.Clear(broughtBy, 0, broughtBy.Length);

    /// <summary>Takes a change from the stream, unless a later frame has brought that part.</summary>
    public void Receive(in StanceChange change, long frame, bool isOurs)
    {
        if (frame > broughtBy[change.Part])
        {
            broughtBy[change.Part] = frame;
            Hold(change, isOurs);
        }
    }

    /// <summary>Takes the stance in a description of somebody else's agent, for the parts that the stream has not brought.</summary>
    public void Describe(in Stance described, uint now)
    {
        var differing = Newest.Differing(described);
        for (int part = 0; part < Part.Count; part++)
        {
            if (broughtBy[part] == 0 && differing.Has(part))
            {
                Hold(new StanceChange { Part = part, Value = StanceValue.Of(described, part, now) }, isOurs: false);
            }
        }
    }

    /// <summary>Drops what is held, for a game that gets the newest at once.</summary>
    public void SkipToNewest()
    {
        Shown.CopyFrom(Newest);
        heldCount = 0;
    }

    /// <summary>Goes on from the game's last word, with whatever of the new owner's has overtaken the news of the handover.</summary>
    public void Relinquish()
    {
        Shown.CopyFrom(Newest);
        for (int i = 0; i < heldCount; i++)
        {
            Newest[held[i].Part] = held[i].Value;
        }
    }

    /// <summary>Moves Shown on to the next tick that has news, and fails if the view has reached none.</summary>
    /// <param name="view">The moment that is shown.</param>
    /// <param name="longestHoldTicks">A change that claims to be further off is not waited for.</param>
    /// <param name="weapons">What the agent has. A change that wields anything else has overtaken its weapon, and waits for that a while.</param>
    public bool TryPlay(Moment view, double longestHoldTicks, Wire.Weapon[] weapons)
    {
        int played = 0;
        bool isNews = false;
        for (; played < heldCount; played++)
        {
            var value = held[played].Value;
            double lateTicks = view.Since(value.Began);
            double weaponWaitTicks = longestHoldTicks * Math.Max(ShareToWait(value.MainHand, weapons), ShareToWait(value.OffHand, weapons));
            if (isNews && value.Began != held[played - 1].Value.Began || lateTicks < weaponWaitTicks && lateTicks > -longestHoldTicks)
            {
                break;
            }
            isNews |= !value.Continues(Shown[held[played].Part]);
            Shown[held[played].Part] = value;
        }
        heldCount -= played;
        for (int i = 0; played > 0 && i < heldCount; i++)
        {
            held[i] = held[i + played];
        }
        return isNews;
    }

    /// <summary>An empty slot gets only the time to resend a message, since a game may wield what it has not declared.</summary>
    private static double ShareToWait(byte hand, Wire.Weapon[] weapons) => hand == 0 ? 0 : hand > weapons.Length ? 1 : Weapon.In(weapons, hand - 1) == default ? 0.25 : 0;

    private void Hold(in StanceChange change, bool isOurs)
    {
        if (heldCount == MaxHeld)
        {
            KeepLastOfEachPart();
        }
        held[heldCount++] = change;
        if (!isOurs)
        {
            Newest[change.Part] = change.Value;
        }
    }

    private void KeepLastOfEachPart()
    {
        var seen = Parts.None;
        int first = heldCount;
        for (int i = heldCount - 1; i >= 0; i--)
        {
            if (!seen.Has(held[i].Part))
            {
                seen |= Part.Only(held[i].Part);
                held[--first] = held[i];
            }
        }
        heldCount -= first;
        Array.Copy(held, first, held, 0, heldCount);
    }
}
