using BattleSync.Links;
using BattleSync.Stances;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// Bringing this client's agents onto the field, exactly once.
internal sealed partial class SceneLink
{
    private readonly SortedDictionary<uint, Wave> unanswered = [];
    private readonly Queue<uint> visualsDue = new();
    private uint nextWave;

    /// <summary>Lets the reliable lanes exceed the budget until they have drained.</summary>
    private bool bursting;

    /// <summary>Fields the roster, whose agents have the indices 0 to n-1 at once.</summary>
    public void Enter(Wave roster)
    {
        nextWave = 0;
        Field(roster);
        (IsEntered, nextIndex, bursting) = (true, (uint)roster.Poses.Length, true);
        Enlist(roster, 0);
    }

    public void Reinforce(Wave wave)
    {
        if (nextWave > 0)
        {
            Field(wave);
        }
        else // the roster was refused, or a restarted game has yet to learn how far its waves are numbered
        {
            Notices.Push(new WaveAnswer(wave, new Fielded { Reason = Reasons.Interrupted }));
        }
    }

    private void Field(Wave wave)
    {
        wave.At = Now;
        (wave.Message.Wave, wave.Message.Tick) = (nextWave, wave.At.Tick);
        Tell(wave.Message);
        unanswered[nextWave++] = wave;
    }

    private void SendVisuals(Connection connection)
    {
        // Visuals go to the connection a few at a time, since an army's may exceed its queue.
        const int lookaheadBytes = 128 << 10;
        int waitingBytes = connection.Backlog(Lane.Bulk);
        bool isLeaving = leaveBy != default;
        npcVisualsInFlight &= !connection.HasDelivered(Lane.Bulk);
        while ((IsLive || isLeaving) && visualsDue.Count > 0 && waitingBytes < lookaheadBytes)
        {
            if (agents.Find(visualsDue.Dequeue()) is { Visuals: { } visuals } agent && (!isLeaving || IsNpc(agent)))
            {
                SendOn(connection, new Visuals { Agent = agent.Index, Data = visuals }, Lane.Bulk);
                waitingBytes += visuals.Length;
                npcVisualsInFlight |= IsNpc(agent);
            }
        }
        npcVisualsInFlight |= isLeaving && visualsDue.Any(index => agents.Find(index) is { Visuals: not null } agent && IsNpc(agent));
        bursting = isLeaving || bursting && (HasUnsent || waitingBytes + connection.Backlog(Lane.Events) > 0);
        connection.Bursting = bursting;
    }

    private void Enlist(Wave wave, uint first)
    {
        var declared = wave.Message.Agents;
        wave.Movers = Enumerable.Range(0, declared.Length).Map(position =>
        {
            uint index = first + (uint)position;
            var overtaken = agents.Find(index) is { IsAnnounced: false } known ? known : null; // it has changed hands already, and its movement came first
            Forget(index);
            var agent = agents[index] = new MirrorAgent(index, Changed)
            {
                Track = overtaken?.Track ?? new(),
                Stance = overtaken?.Stance ?? new(),
                HeardAt = overtaken?.HeardAt ?? default,
                IsAnnounced = true,
                Description = declared[position],
                LastPose = wave.Poses[position],
                Visuals = wave.Visuals[position].Length > 0 ? wave.Visuals[position] : null,
                Owner = Self,
                Side = Ticket.Side,
            };
            agent.Stance.Newest.Set(Parts.All, Stance.Of(agent.Description.Stance), wave.At.Tick);
            return StartMoving(new Mover(agent, wave.Poses[position]));
        });
        foreach (var mover in wave.Movers)
        {
            if (mover.Agent.Description.Mount > 0)
            {
                mover.Agent.SetMount(wave.Movers[mover.Agent.Description.Mount - 1].Agent, wave.At.Tick);
                mover.Ride(mover.Agent.Mount, wave.At);
            }
            mover.TrySample(wave.At, out _);
        }
    }

    private void OnFielded(Fielded answer)
    {
        if (unanswered.Find(answer.Wave) is not { } wave)
        {
            return;
        }
        unanswered.Remove(answer.Wave);
        bool isRoster = answer.Wave == 0, granted = answer.Reason.Length == 0;
        isRostered |= granted;
        if (granted && !isRoster)
        {
            Enlist(wave, answer.First);
        }
        foreach (var mover in granted ? answer.Holes.Select(hole => wave.Movers.ElementAtOrDefault((int)hole.Position)).OfType<Mover>() : wave.Movers)
        {
            Forget(mover.Agent.Index);
        }
        var party = Parties.Find(answer.Party);
        foreach (var mover in wave.Movers.Where(mover => !mover.IsOver))
        {
            mover.Party = mover.Agent.Party = answer.Party;
            (mover.Tenure, mover.Agent.Side) = (party?.Tenure ?? 0, party?.Side ?? mover.Agent.Side);
            mover.IsSampling = isRoster; // the game has known a roster's indices all along
            visualsDue.Enqueue(mover.Agent.Index);
        }
        if (isRoster && !granted)
        {
            unanswered.Clear();
            nextWave = 0;
        }
        bursting |= granted && (isRoster || wave.Message.Lord.Length > 0 || wave.Message.Muster != 0 && (Phase)Stage.Phase < Phase.Fighting);
        if (!HasEnded)
        {
            Notices.Push(isRoster && !granted ? new RosterRefused(answer) : new WaveAnswer(wave, answer));
        }
    }

    private void ResendWaves(uint firstUnseen)
    {
        foreach (var wave in unanswered.Values.ToList())
        {
            if (wave.Message.Wave >= firstUnseen)
            {
                Tell(wave.Message);
            }
            else // so long ago that the server no longer has the answer
            {
                OnFielded(new Fielded { Wave = wave.Message.Wave, Reason = Reasons.Interrupted });
            }
        }
        nextWave = Math.Max(nextWave, firstUnseen);
    }
}
