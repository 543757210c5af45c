using BattleSync.Reports;
using BattleSync.Transport;

namespace BattleSync.Links;

internal abstract partial class Link
{
    private static readonly TimeSpan FiguresEvery = TimeSpan.FromSeconds(5);

    /// <summary>Only the thread uses it.</summary>
    private TimeSpan nextFiguresAt;

    /// <summary>All links of a client share one. It needs no gate.</summary>
    public Diary Diary { get; protected init; } = new();

    private string DiaryName => this is Campaign.LobbyLink ? "lobby" : "scene";

    private void NoteFigures(Connection connection, TimeSpan now)
    {
        if (now >= nextFiguresAt)
        {
            nextFiguresAt = now + FiguresEvery;
            Diary.NoteFigures(DiaryName, connection.ReadFigures());
        }
    }

    private void NoteEnd(BattleSyncException cause, bool hasResult)
    {
        string fault = cause.Reason == Reasons.InternalError && cause.InnerException is { } inner ? $" ({inner.GetType().Name} in {inner.TargetSite?.DeclaringType?.Name}.{inner.TargetSite?.Name})" : "";
        Diary.NoteEvent($"{DiaryName} ended: {(hasResult ? "result" : Diary.Code(cause.Reason))}{fault}");
    }
}
