using System.ComponentModel;
using System.Diagnostics;
using BattleSync.Hosting;

namespace BattleSync;

public sealed partial class LocalServer
{
    private const int ReportPatienceMs = 60_000;

    /// <summary>Waits for the server's program to write its own report, which it can also do once the server has stopped.</summary>
    internal bool TryWriteReport(string path, bool withReplay)
    {
        using var reporter = new Process();
        reporter.StartInfo = ServerProcess.Windowless(program, $"report --output \"{path.Replace("\"", "\\\"")}\"{(withReplay ? "" : " --replay none")}", variables);
        try
        {
            reporter.Start();
            reporter.BeginOutputReadLine();
            reporter.BeginErrorReadLine();
            if (reporter.WaitForExit(ReportPatienceMs))
            {
                return reporter.ExitCode == 0;
            }
            reporter.Kill();
        }
        catch (Exception fault) when (fault is Win32Exception or InvalidOperationException)
        {
            // It cannot be run, or has just ended. The client's part is still worth having.
        }
        return false;
    }
}
