using BattleSync.Wire;

namespace BattleSync.Links;

/// <summary>Something that a link's thread has for the game's, which gets it in Poll.</summary>
internal abstract record Notice
{
    /// <summary>Counts what another player can make large.</summary>
    public virtual int SizeBytes => 0;
}

/// <summary>A message that tells the game all by itself.</summary>
internal sealed record Heard(Message Message) : Notice
{
    public override int SizeBytes => Message switch
    {
        Wire.ModMessage m => Link.SizeOf(m),
        Command m => m.Line.Length,
        Wire.Dialog m => m.Character.Length,
        Wire.Terms m => m.Give.Length + m.Get.Length,
        _ => 0,
    };
}

internal sealed record Completion(System.Action Complete) : Notice;

internal sealed record Interruption : Notice;

/// <summary>Stands for mod messages and awards that had to make room.</summary>
internal sealed record Missed(int Count) : Notice;

/// <summary>A link's last notice.</summary>
internal sealed record Ended(BattleSyncException Cause, Result? Result) : Notice;
