using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Scenes;

/// <summary>A notice that is of no use once its agent has gone.</summary>
internal abstract record AgentNotice(uint Index) : Notice;

internal sealed record Appeared(MirrorAgent Agent, AgentInfo Info) : AgentNotice(Agent.Index);

/// <summary>The agent has another health, mount or weapons than the notices so far have said.</summary>
internal sealed record Described(uint Index, AgentInfo Info) : AgentNotice(Index);

internal sealed record Dressed(uint Index, byte[] Visuals) : AgentNotice(Index);

/// <summary>This client is now to simulate the agent or, with no mover, to stop.</summary>
internal sealed record OwnerChange(uint Index, Mover? Mover) : AgentNotice(Index);

internal sealed record Rearmed(uint Index, int Slot, Weapon Weapon) : AgentNotice(Index);

/// <summary>Is void once the mover has had more relocations, or the link another connection.</summary>
internal sealed record Corrected(Correction Correction, Subject Subject, Mover Mover, int Relocations, int Connection) : AgentNotice(Correction.Agent);

internal sealed record Gone(uint Index, Fate Fate, Blow? Blow) : Notice;

internal sealed record WaveAnswer(Wave Wave, Fielded Answer) : Notice;

internal sealed record RosterRefused(Fielded Answer) : Notice;

internal sealed record ObjectChange(MirrorObject Object, Wire.Object Description, bool Removed) : Notice;

internal sealed record DropTaken(Wire.Drop Drop, PickUp By) : Notice;

internal sealed record DataNews(DataChange Change) : Notice
{
    public override int SizeBytes => Change.Set.Sum(pair => pair.Key.Length + pair.Value.Length);
}
