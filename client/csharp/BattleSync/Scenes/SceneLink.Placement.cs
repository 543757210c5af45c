using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// Putting this client's agents elsewhere. An agent is not sampled from such a request until its answer.
internal sealed partial class SceneLink
{
    /// <summary>Merges the placements of a game that drags an army about on every frame.</summary>
    private static readonly TimeSpan RelocationGap = TimeSpan.FromMilliseconds(200);

    private readonly List<Mover> toRelocate = [];

    /// <summary>The movers of each request that awaits its answer, oldest first.</summary>
    private readonly Queue<Mover[]> relocating = new();
    private TimeSpan relocatedAt;

    /// <summary>Asks to have an agent where its mover has it. A rider goes with his horse.</summary>
    public void Relocate(Mover agent)
    {
        if ((agent.Horse is null ? agent : agent.Horse.Mover) is { IsOver: false } mover)
        {
            mover.Relocations++;
            ListForRelocating(mover);
            FlushSoon(Clock.Now);
        }
    }

    private void ListForRelocating(Mover mover)
    {
        if (!mover.IsRelocationDue)
        {
            mover.IsRelocationDue = true;
            toRelocate.Add(mover);
        }
    }

    /// <summary>Returns when it is next needed.</summary>
    private TimeSpan FlushRelocations(TimeSpan now)
    {
        if (toRelocate.Count > 0 && now < relocatedAt + RelocationGap)
        {
            return relocatedAt + RelocationGap;
        }
        SendRelocations();
        return TimeSpan.MaxValue;
    }

    /// <summary>Also goes ahead of any claim, which may rest on them.</summary>
    private void SendRelocations()
    {
        if (toRelocate.Count == 0 || !IsLive)
        {
            return;
        }
        Mover[] asked = [.. toRelocate.Where(static mover => mover is { IsOver: false, Horse: null }).Take(Limits.MaxAgents)];
        toRelocate.ForEach(static mover => mover.IsRelocationDue = false);
        toRelocate.Clear();
        Array.ForEach(asked, static mover => mover.RelocationsUnanswered++);
        relocating.Enqueue(asked);
        relocatedAt = Clock.Now;
        sender.SendHeader(); // as for a hit
        Tell(new Relocate { Tick = Now.Tick, Spots = asked.Map(static mover => new Spot { Agent = mover.Agent.Index, At = Sample.PlacementOf(mover.Pose) }) });
    }

    private void OnRelocated(Relocated answer)
    {
        if (relocating.Count == 0)
        {
            return;
        }
        Array.ForEach(relocating.Dequeue(), static mover => mover.RelocationsUnanswered--);
        Array.ForEach(answer.Granted, grant => agents.Find(grant.Agent)?.Mover?.Restart(grant.Epoch));
        Array.ForEach(answer.Refused, correction => OnCorrection(correction, Subject.Placement));
    }

    /// <summary>Skips one that a later request has overtaken, since the answer to that takes its place.</summary>
    private void OnCorrection(Correction correction, Subject subject)
    {
        if (agents.Find(correction.Agent)?.Mover is { IsRelocating: false } mover)
        {
            Notices.Push(new Corrected(correction, subject, mover, mover.Relocations, Connections));
        }
    }

    /// <summary>Follows a break, which may have lost the requests.</summary>
    private void AskAgainToRelocate()
    {
        foreach (var mover in relocating.SelectMany(asked => asked))
        {
            mover.RelocationsUnanswered = 0;
            ListForRelocating(mover);
        }
        relocating.Clear();
    }
}
