using BattleSync.Motion;
using BattleSync.Stances;

namespace BattleSync.Scenes;

// The stance stream, up and down.
internal sealed partial class SceneLink
{
    private readonly StanceSender stanceSender = new();

    /// <summary>The agents that have changes for the view to reach, and perhaps some that no longer do.</summary>
    private readonly List<MirrorAgent> restanced = [];
    private StanceReader stanceFrames = new();

    /// <summary>Takes the game's word. The parts that it changes are sent, and any others that are asked for.</summary>
    public void SetStance(Mover mover, in Stance stance, TimeSpan now, Parts alsoSend = Parts.None)
    {
        if (mover.IsOver)
        {
            return;
        }
        var changed = mover.Stance.State.Differing(stance);
        mover.Stance.State.Set(changed, stance, MomentAt(now).Tick);
        stanceSender.Change(mover.Stance, changed | alsoSend);
        if (IsLive && !Stage.Alone)
        {
            FlushSoon(now);
        }
    }

    /// <summary>Appends the stances of others' agents that the view has reached, with the progress that they have by then.</summary>
    public void PlayStances(Moment view, List<(uint Agent, Stance Stance)> into)
    {
        double longestHoldTicks = 2 * ViewDelay.LongestS * TickRateHz;
        foreach (var agent in restanced)
        {
            while (HasStancesToPlay(agent) && agent.Stance.TryPlay(view, longestHoldTicks, agent.Description.Weapons))
            {
                into.Add((agent.Index, agent.Stance.Shown.At(view, TickRateHz)));
            }
        }
        TidyRestanced();
    }

    private static bool HasStancesToPlay(MirrorAgent agent) => agent.Stance.HasHeld && agent is { IsAnnounced: true, IsGone: false, Mover: null };

    /// <summary>Returns whether all of the frame was kept. It takes the gate itself.</summary>
    private bool ReceiveStances(ArraySegment<byte> frame)
    {
        bool whole = stanceFrames.TryRead(frame);
        lock (Gate)
        {
            foreach (var change in stanceFrames.Changes)
            {
                whole &= TryExpect(change.Agent, out var agent);
                if (agent is not null)
                {
                    agent.Stance.Receive(change, stanceFrames.Sequence, isOurs: agent.Mover is not null);
                    ListForPlaying(agent);
                }
            }
        }
        return whole;
    }

    /// <summary>Starts both directions afresh, on a new connection. The game has the last word on its own agents.</summary>
    private void RestartStances()
    {
        stanceFrames = new StanceReader();
        stanceSender.Restart();
        foreach (var agent in agents.Values)
        {
            agent.Stance.ForgetFrames();
            if (agent.Mover is { } mover)
            {
                stanceSender.Change(mover.Stance, Parts.All);
            }
        }
    }

    private void DescribeStance(MirrorAgent agent, bool isNew)
    {
        if (agent.Mover is not null) // the game has the last word
        {
            return;
        }
        agent.Stance.Describe(Stance.Of(agent.Description.Stance), Now.Tick);
        if (isNew) // the game gets it with the agent
        {
            agent.Stance.SkipToNewest();
        }
        ListForPlaying(agent);
    }

    private void ListForPlaying(MirrorAgent agent)
    {
        if (agent.Stance.IsListed || !HasStancesToPlay(agent))
        {
            return;
        }
        if (restanced.Count > 2 * agents.Count + 64) // the game may not be polling
        {
            TidyRestanced();
        }
        agent.Stance.IsListed = true;
        restanced.Add(agent);
    }

    private void TidyRestanced()
    {
        int kept = 0;
        for (int i = 0; i < restanced.Count; i++)
        {
            var agent = restanced[i];
            agent.Stance.IsListed = HasStancesToPlay(agent);
            if (agent.Stance.IsListed)
            {
                restanced[kept++] = agent;
            }
        }
        restanced.RemoveRange(kept, restanced.Count - kept);
    }
}
