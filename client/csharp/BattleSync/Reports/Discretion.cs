using System.Text.RegularExpressions;

namespace BattleSync.Reports;

/// <summary>Lets a mod's own names into a report, if they have the form of a name and hold nothing that is known to be private.</summary>
internal sealed class Discretion(IEnumerable<string?> privateTexts)
{
    public const string Removed = "[removed]";

    private static readonly Regex TroopForm = new(@"^[\w -]{0,64}\z"), ModuleForm = new(@"^[\w .+-]{0,64}\z");

    private readonly Regex[] privateWords =
        [.. privateTexts.Where(text => !string.IsNullOrWhiteSpace(text)).Select(text => new Regex($@"(?<![\p{{L}}\d]){Regex.Escape(text!.Trim())}(?![\p{{L}}\d])", RegexOptions.IgnoreCase | RegexOptions.CultureInvariant))];

    public string Troop(string id) => Pass(id, TroopForm);

    /// <summary>Is also for a version.</summary>
    public string Module(string? id) => Pass(id ?? "", ModuleForm);

    private string Pass(string text, Regex form) => form.IsMatch(text) && !privateWords.Any(word => word.IsMatch(text)) ? text : Removed;
}
