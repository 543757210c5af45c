using System.IO;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;
using BattleSync.Reports;
using static System.FormattableString;

namespace BattleSync;

public sealed partial class BattleSyncClient
{
    /// <summary>
    /// Writes a zip for a bug report, on a background thread: versions, modules, options, and the recent link events, refusals and link figures.
    /// It has no secret, invite code, player's name, path or address. It works at any time, also after <see cref="Dispose"/>.
    /// </summary>
    /// <param name="path">The file to write, in place of any that is there.</param>
    /// <param name="server">The server that this game hosts, running or stopped, whose own report then goes in too.</param>
    /// <param name="withReplay">Whether that has the server's newest replay, of up to 20 MB.</param>
    /// <returns>A task that needs no Poll, and finishes on a background thread. It fails as writing a file does, with an <see cref="IOException"/> or the like.</returns>
    public Task WriteReportAsync(string path, LocalServer? server = null, bool withReplay = true)
    {
        string fullPath = Path.GetFullPath(path);
        return Task.Factory.StartNew(() => ReportFile.Write(fullPath, DescribeForReport(), server, withReplay), CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
    }

    private (string Name, IEnumerable<string> Lines)[] DescribeForReport()
    {
        var (options, diary) = (link.Options, link.Diary);
        var discretion = new Discretion([options.Password, options.Lobby, options.Name, PlayerId, ServerFingerprint, Environment.MachineName, Environment.UserName]);
        static string Whether(bool isSet) => isSet ? "(set)" : "(not set)";
        string[] versions =
        [
            $"library {typeof(BattleSyncClient).Assembly.GetName().Version.ToString(3)}",
            $"runtime {RuntimeInformation.FrameworkDescription.Split('(')[0].Trim()}",
            Invariant($"system {Environment.OSVersion.Platform} {Environment.OSVersion.Version.ToString(2)}, {RuntimeInformation.ProcessArchitecture}, {Environment.ProcessorCount} cores"),
            $"game {discretion.Module(options.GameVersion)}",
            .. options.Modules.Select(module => $"module {discretion.Module(module.Id)} {discretion.Module(module.Version)}{(module.IsOptional ? " (optional)" : "")}"),
        ];
        string[] settings =
        [
            $"Password = {Whether(options.Password.Length > 0)}", $"Lobby = {Whether(options.Lobby.Length > 0)}",
            $"Identity = {Whether(options.Identity is not null)}", $"Tunnel = {Whether(options.Tunnel is not null)}",
            $"Timeout = {options.Timeout}", $"ConnectFor = {options.ConnectFor}", $"ReconnectFor = {options.ReconnectFor}",
            $"FitsAnyMods = {options.FitsAnyMods}", $"UseOlderCommands = {options.UseOlderCommands}",
        ];
        var refusals = diary.Refusals.Select(noted =>
            Invariant($"{Diary.Stamp(noted.At)} {noted.Refusal.Subject} {Diary.Code(noted.Refusal.Reason)} value={noted.Refusal.Value:0.###} limit={noted.Refusal.Limit:0.###} let_pass={noted.Refusal.WasLetPass}")
            + (noted.Refusal.By is { } by ? Invariant($" troop={discretion.Troop(by.Troop)} tag={by.Tag}") : ""));
        var figures = diary.Figures.Select(noted =>
            Invariant($"{Diary.Stamp(noted.At)} {noted.Link} round_trip_ms={noted.Figures.RoundTrip.TotalMilliseconds:0.#} path_kbps={noted.Figures.PathKbps:0} backlog_bytes={noted.Figures.BacklogBytes}")
            + Invariant($" delivered_packets={noted.Figures.DeliveredPackets} lost_packets={noted.Figures.LostPackets} delivered_bytes={noted.Figures.DeliveredBytes}"));
        string now = Invariant($"{Diary.Stamp(DateTime.UtcNow)} client={link.Welcome.Client} connected={IsConnected} way={Way}");
        return [("versions.txt", versions), ("options.txt", settings), ("log.txt", diary.Events), ("refusals.txt", refusals), ("link.txt", [.. figures, now])];
    }
}
