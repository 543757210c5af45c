using System.ComponentModel;
using System.Diagnostics;
using System.IO;

namespace BattleSync.Hosting;

/// <summary>One run of the server's program, with no window. Disposing leaves it running.</summary>
internal sealed class ServerProcess : IDisposable
{
    private const string ErrorLabel = "battlesync: error: ";

    private readonly Process process = new();
    private volatile string? complaint;

    /// <exception cref="BattleSyncException">It cannot be run.</exception>
    public ServerProcess(string program, Dictionary<string, string> variables)
    {
        if (!File.Exists(program))
        {
            throw Failure($"The server's program is missing: {program}. Install the mod again, and check whether your antivirus has removed the file.");
        }
        process.StartInfo = Windowless(program, "serve --while-held", variables);
        process.ErrorDataReceived += (_, line) => complaint = line.Data?.StartsWith(ErrorLabel, StringComparison.Ordinal) == true ? line.Data.Substring(ErrorLabel.Length) : complaint;
        try
        {
            process.Start();
        }
        catch (Win32Exception refusal)
        {
            process.Dispose();
            throw Failure($"The server's program cannot be run: {program} ({refusal.Message}). An antivirus may be blocking it, or it may be for another system.", refusal);
        }
        process.BeginErrorReadLine();
        process.BeginOutputReadLine();
    }

    public static ProcessStartInfo Windowless(string program, string arguments, Dictionary<string, string> variables)
    {
        var start = new ProcessStartInfo(program, arguments)
        {
            UseShellExecute = false,
            CreateNoWindow = true,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
            WorkingDirectory = Path.GetDirectoryName(program),
        };
        foreach (var variable in variables)
        {
            start.EnvironmentVariables[variable.Key] = variable.Value;
        }
        return start;
    }

    public int Id => process.Id;

    public bool HasExited => process.HasExited;

    public static BattleSyncException Failure(string words, Exception? cause = null) => new(Reasons.ServerFailed, words, cause);

    /// <summary>Follows its exit.</summary>
    public BattleSyncException ExplainExit(string dataDirectory)
    {
        process.WaitForExit(); // for the last of its output
        return Failure(complaint is null ? $"The server has crashed. Its log is {Path.Combine(dataDirectory, "server.log")}." : $"The server could not start: {complaint}");
    }

    public void Dispose() => process.Dispose();
}
