using BattleSync.Agents;
using BattleSync.Scenes;
using BattleSync.Stances;
using BattleSync.Transport;

namespace BattleSync;

// What agents wield and how they are animated. Thousands of these calls are made in a second, so none allocates.
public sealed partial class Battle<TAgent>
{
    private readonly List<(uint Agent, Stance Stance)> dueStances = [];

    /// <summary>
    /// Says what an agent wields and does. Call it for each of this client's agents on every frame. Progress alone is not
    /// sent: the library learns from it how long an animation lasts, and other games work it out from that.
    /// </summary>
    /// <remarks>A stance with a slot above 4 is refused, and changes nothing.</remarks>
    public void SetStance(TAgent agent, in Stance stance)
    {
        var own = table.Find(agent);
        if (own is null or { Mover: null, Mirror: not null })
        {
            return;
        }
        if (stance.BadSlot is { } slot)
        {
            RefuseSlot(own, Subject.Stance, slot);
            return;
        }
        if (!own.Stance.Continues(stance))
        {
            ChangeStance(own, stance);
        }
        if (own.Mover is { } mover)
        {
            TimeAnimation(mover, 0, ref own.Watch0, stance.Channel0.ProgressSteps);
            TimeAnimation(mover, 1, ref own.Watch1, stance.Channel1.ProgressSteps);
        }
    }

    private void ChangeStance(Listing<TAgent> own, in Stance stance)
    {
        var before = own.Stance;
        own.Stance = stance;
        if (own.Mover is not { } mover) // it is sent once the agent has been fielded
        {
            return;
        }
        var now = Clock.Now;
        lock (link.Gate)
        {
            link.SetStance(mover, stance, now);
            if (!before.Channel0.Continues(stance.Channel0))
            {
                own.Watch0.Start(stance.Channel0.ProgressSteps, mover.Stance.State[0].Timing, now);
            }
            if (!before.Channel1.Continues(stance.Channel1))
            {
                own.Watch1.Start(stance.Channel1.ProgressSteps, mover.Stance.State[1].Timing, now);
            }
        }
    }

    private void TimeAnimation(Mover mover, int channel, ref AnimationWatch watch, ushort progress)
    {
        if (watch.TryPass(progress))
        {
            return;
        }
        lock (link.Gate)
        {
            watch.Observe(progress, Clock.Now, link.Frames);
            if (!mover.IsOver)
            {
                mover.Stance.Learn(channel, mover.Stance.State[channel].Timing.Learn(watch.Known));
            }
        }
    }

    /// <summary>Needs the gate. It begins a spell of owning an agent with the stance that the game has, which is then the truth.</summary>
    private void AdoptStance(Listing<TAgent> own, Parts alsoSend)
    {
        (own.Watch0, own.Watch1) = (default, default);
        link.SetStance(own.Mover!, own.Stance, Clock.Now, alsoSend);
    }

    /// <summary>Gives the game the stance of an agent that it has just got or handed over, if it has another.</summary>
    private void CatchUpStance(Listing<TAgent> listing)
    {
        Stance shown;
        lock (link.Gate)
        {
            shown = listing.Mirror!.Stance.Shown.At(link.PresentView, link.TickRateHz);
        }
        TellStance(listing, shown);
    }

    private void PlayStances()
    {
        lock (link.Gate)
        {
            link.PlayStances(link.PresentView, dueStances);
        }
        foreach (var (agent, stance) in dueStances)
        {
            if (table.Find(agent) is { Mover: null } listing)
            {
                TellStance(listing, stance);
            }
        }
        dueStances.Clear();
    }

    /// <summary>Does without Tell, which allocates.</summary>
    private void TellStance(Listing<TAgent> listing, in Stance stance)
    {
        if (link.IsClosed || listing.Stance.Continues(stance))
        {
            return;
        }
        if (stance.MainHand != listing.Stance.MainHand || stance.OffHand != listing.Stance.OffHand)
        {
            TellWielded(listing, stance.MainHand);
            TellWielded(listing, stance.OffHand);
        }
        listing.Stance = stance;
        try
        {
            handler.SetStance(listing.Agent, stance);
        }
        catch (Exception thrown)
        {
            faults.Hold(thrown);
        }
    }
}
