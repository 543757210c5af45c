using System.Globalization;
using System.Text.RegularExpressions;
using BattleSync.Transport;

namespace BattleSync.Reports;

/// <summary>What a client's links have met lately, for a bug report. It takes codes and numbers, and never a sentence, which may name an address. Any thread may use it.</summary>
internal sealed class Diary
{
    private const int MaxLines = 500;

    private static readonly Regex PlainCode = new(@"^[a-z_]{1,40}\z");

    private readonly Queue<string> events = new();

    /// <summary>It has its room from the start, since steady play allocates nothing.</summary>
    private readonly Queue<(DateTime At, string Link, LinkFigures Figures)> figures = new(MaxLines);
    private readonly Queue<(DateTime At, Refusal Refusal)> refusals = new();

    public string[] Events => Copy(events);

    public (DateTime At, string Link, LinkFigures Figures)[] Figures => Copy(figures);

    public (DateTime At, Refusal Refusal)[] Refusals => Copy(refusals);

    public static string Stamp(DateTime at) => at.ToString("yyyy-MM-dd'T'HH:mm:ss.fff'Z'", CultureInfo.InvariantCulture);

    public static string Code(string reason) => PlainCode.IsMatch(reason) ? reason : Discretion.Removed;

    public void NoteEvent(FormattableString line) => Add(events, $"{Stamp(DateTime.UtcNow)} {FormattableString.Invariant(line)}");

    public void NoteFigures(string link, LinkFigures read) => Add(figures, (DateTime.UtcNow, link, read));

    public void NoteRefusal(Refusal refusal) => Add(refusals, (DateTime.UtcNow, refusal));

    private static void Add<T>(Queue<T> lines, T line)
    {
        lock (lines)
        {
            if (lines.Count == MaxLines)
            {
                lines.Dequeue();
            }
            lines.Enqueue(line);
        }
    }

    private static T[] Copy<T>(Queue<T> lines)
    {
        lock (lines)
        {
            return [.. lines];
        }
    }
}
