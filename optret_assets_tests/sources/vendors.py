"""One invented call and put in each vendor's layout, under the vendor's real header."""

from datetime import date

from optret_assets.lake.database import connect
from optret_assets.lake.machine import Machine
from optret_assets.settings.operations import Compute
from optret_assets.settings.sources import FileSource, QuoteSource, StockSource
from optret_assets.sources.direct import read_files
from optret_assets.sources.fields import SOURCES

DB = connect(Machine(1, Compute().machine.memory, 1))
COLUMNS = "date, underlying, expiry, is_call, strike, bid, ask, volume, open_interest, spot"
# No day of the month exceeds 12, so only the layout can tell the order of a date.
DAY, EXPIRY = date(2021, 3, 5), date(2021, 4, 9)


def read(path, content, source="quotes", **settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    kind = {"quotes": QuoteSource, "stocks": StockSource}.get(source, FileSource)
    name = f"{path.parent.name}/{path.name}"
    return read_files(DB, SOURCES[source], {path: name}, settings=kind(files=[name], **settings))


def pair(rows):
    return rows.select(COLUMNS).order("is_call desc").fetchall()


def expected(volume=True, open_interest=True, spot=True):
    return [
        (
            DAY,
            "ACME",
            EXPIRY,
            is_call,
            102.5,
            bid,
            ask,
            *(v if has else None for v, has in zip(rest, (volume, open_interest, spot), strict=True)),
        )
        for is_call, bid, ask, *rest in ((True, 3.9, 4.1, 10, 1200, 100.25), (False, 6.1, 6.3, 20, 800, 100.25))
    ]


OPTIONSDX = """\
[QUOTE_UNIXTIME], [QUOTE_READTIME], [QUOTE_DATE], [QUOTE_TIME_HOURS], [UNDERLYING_LAST], [EXPIRE_DATE], [EXPIRE_UNIX], \
[DTE], [C_DELTA], [C_GAMMA], [C_VEGA], [C_THETA], [C_RHO], [C_IV], [C_VOLUME], [C_LAST], [C_SIZE], [C_BID], [C_ASK], \
[STRIKE], [P_BID], [P_ASK], [P_SIZE], [P_LAST], [P_DELTA], [P_GAMMA], [P_VEGA], [P_THETA], [P_RHO], [P_IV], \
[P_VOLUME], [STRIKE_DISTANCE], [STRIKE_DISTANCE_PCT]
1614978000, 2021-03-05 16:00, 2021-03-05, 16.000000, 100.250000, 2021-04-09, 1617998400, 35.000000, 0.450000, \
0.030000, 0.120000, -0.060000, 0.040000, 0.350000, 10.000000, 4.000000, 5 x 7, 3.900000, 4.100000, 102.500000, \
6.100000, 6.300000, 1 x 2, 6.200000, -0.550000, 0.030000, 0.120000, -0.050000, -0.050000, 0.360000, 20.000000, \
2.250000, 0.022000
"""
HISTORICAL = """\
underlying,underlying_last, exchange,optionroot,optionext,type,expiration,quotedate,strike,last,bid,ask,volume,\
openinterest,impliedvol,delta,gamma,theta,vega,optionalias
ACME,100.25,*,ACME210409C00102500,,call,04/09/2021,03/05/2021,102.5,4,3.9,4.1,10,1200,0.35,0.45,3,-21,12,
ACME,100.25,*,ACME210409P00102500,,put,04/09/2021,03/05/2021,102.5,6,6.1,6.3,20,800,0.01,0,0,0,0,
"""
HISTORICAL_L3 = """\
\ufeffUnderlyingSymbol,UnderlyingPrice,Flags,OptionSymbol,Type,Expiration, DataDate,Strike,Last,Bid,Ask,Volume,\
OpenInterest,T1OpenInterest,IVMean,IVBid,IVAsk,Delta,Gamma,Theta,Vega,AKA
ACME,100.25,*,ACME210409C00102500,call,04/09/2021,03/05/2021,102.5,4,3.9,4.1,10,1200,7,0.35,0,0,0.45,0.03,-0.06,0.12,x
ACME,100.25,*,ACME210409P00102500,put,04/09/2021,03/05/2021,102.5,6,6.1,6.3,20,800,7,0.36,0,0,-0.55,0.03,-0.05,0.12,x
"""
CBOE_SCRAPE = """\
underlying,underlying_last,optionroot,type,expiration,quotedate,strike,bid,ask,openinterest,volume
ACME,100.25,ACME,call,04/09/2021,03/05/2021,102.5,3.9,4.1,1200,10
ACME,100.25,ACME,put,04/09/2021,03/05/2021,102.5,6.1,6.3,800,20
"""
DATASHOP = """\
underlying_symbol,quote_date,root,expiration,strike,option_type,open,high,low,close,trade_volume,bid_size_1545,\
bid_1545,ask_size_1545,ask_1545,underlying_bid_1545,underlying_ask_1545,active_underlying_price_1545,\
implied_volatility_1545,delta_1545,bid_size_eod,bid_eod,ask_size_eod,ask_eod,underlying_bid_eod,underlying_ask_eod,\
vwap,open_interest,delivery_code
ACME,2021-03-05,ACME,2021-04-09,102.500,C,0,0,0,0,10,1,3.4,1,3.6,98.9,99.1,99,0.35,0.45,1,3.9,1,4.1,100.2,100.3,0,1200,
ACME,2021-03-05,ACME,2021-04-09,102.500,P,0,0,0,0,20,1,6.6,1,6.8,98.9,99.1,99,0.36,-0.5,1,6.1,1,6.3,100.2,100.3,0,800,
"""
IVOLATILITY = """\
symbol,exchange,company_name,date,stock_price_close,option_symbol,option_expiration,strike,call/put,style,ask,bid,\
mean_price,settlement,iv,volume,open_interest,stock_price_for_iv,forward_price,isinterpolated,delta,vega,gamma,theta,rho
ACME,NYSE,ACME INC,3/5/2021,100.25,ACME  210409C00102500,4/9/2021,102.5,C,A,4.1,3.9,4,0,0.35,10,1200,9,,*,0.45,0,0,0,0
ACME,NYSE,ACME INC,3/5/2021,100.25,ACME  210409P00102500,4/9/2021,102.5,P,A,6.3,6.1,6.2,0,0.36,20,800,9,,,-0.5,0,0,0,0
"""
DISCOUNT = """\
optionkey,Symbol,ExpirationDate,AskPrice,AskSize,BidPrice,BidSize,LastPrice,PutCall,StrikePrice,Volume,openinterest,\
UnderlyingPrice,DataDate
ACME2021-04-09c102.502021-03-05,ACME,2021-04-09,4.10,1,3.90,2,0.00,call,102.50,10,1200,100.25,2021-03-05
ACME2021-04-09p102.502021-03-05,ACME,2021-04-09,6.30,1,6.10,2,0.00,put,102.50,20,800,100.25,2021-03-05
"""
YAHOO = """\
snapshot_date,ticker,category,expiration,option_type,contract_symbol,strike,last_price,bid,ask,change,percent_change,\
volume,open_interest,implied_vol,in_the_money,underlying_price
2021-03-05,ACME,stock,2021-04-09,call,ACME210409C00102500,102.5,4,3.9,4.1,0,0,10.0,1200,0.35,0,100.25
2021-03-05,ACME,stock,2021-04-09,put,ACME210409P00102500,102.5,6,6.1,6.3,0,0,20.0,800,0.36,1,100.25
"""
YFINANCE = """\
,contractSymbol,lastTradeDate,strike,lastPrice,bid,ask,change,percentChange,volume,openInterest,impliedVolatility,\
inTheMoney,contractSize,currency
0,ACME210409C00102500,2021-03-03 15:00:00+00:00,102.5,4,3.9,4.1,0,0,10.0,1200,0.35,False,REGULAR,USD
1,ACME210409P00102500,2021-03-02 15:00:00+00:00,102.5,6,6.1,6.3,0,0,20.0,800,0.36,True,REGULAR,USD
"""
ALPHA_VANTAGE = """\
contractID,symbol,expiration,strike,type,last,mark,bid,bid_size,ask,ask_size,volume,open_interest,date,\
implied_volatility,delta,gamma,theta,vega,rho
ACME210409C00102500,ACME,2021-04-09,102.50,call,4,4,3.90,1,4.10,2,10,1200,2021-03-05,0.35,0.45,0.03,-0.06,0.12,0
ACME210409P00102500,ACME,2021-04-09,102.50,put,6,6.2,6.10,1,6.30,2,20,800,2021-03-05,0.36,-0.55,0.03,-0.05,0.12,0
"""
DOLTHUB = """\
date,act_symbol,expiration,strike,call_put,bid,ask,vol,delta,gamma,theta,vega,rho
2021-03-05,ACME,2021-04-09,102.50,Call,3.90,4.10,0.35,0.45,0.03,-0.06,0.12,0
2021-03-05,ACME,2021-04-09,102.50,Put,6.10,6.30,0.36,-0.55,0.03,-0.05,0.12,0
"""
ORATS = """\
ticker,stkPx,expirDate,yte,strike,cVolu,cOi,pVolu,pOi,cBidPx,cValue,cAskPx,pBidPx,pValue,pAskPx,cBidIv,cMidIv,cAskIv,\
smoothSmvVol,pBidIv,pMidIv,pAskIv,iRate,divRate,residualRateData,delta,gamma,theta,vega,rho,phi,driftlessTheta,extVol,\
extCTheo,extPTheo,spot_px,trade_date
ACME,100.25,4/9/2021,0.1,102.5,10,1200,20,800,3.9,4,4.1,6.1,6.2,6.3,0,0.35,0,0,0,0.36,0,0,0,0,0.45,0.03,-0.06,0.12,\
0,0,0,0,0,0,,3/5/2021
"""
ORATS_API = """\
ticker,tradeDate,expirDate,dte,strike,stockPrice,callVolume,callOpenInterest,putVolume,putOpenInterest,callBidPrice,\
callValue,callAskPrice,putBidPrice,putValue,putAskPrice,callMidIv,smvVol,putMidIv,delta,gamma,theta,vega,spotPrice
ACME,2021-03-05,2021-04-09,36,102.5,100.25,10,1200,20,800,3.9,4,4.1,6.1,6.2,6.3,0.35,0.3,0.36,0.45,0.03,-0.06,0.12,100
"""
THETADATA = """\
symbol,expiration,strike,right,created,last_trade,open,high,low,close,volume,count,bid_size,bid_exchange,bid,\
bid_condition,ask_size,ask_exchange,ask,ask_condition
ACME,2021-04-09,102.500,CALL,2021-03-05T17:15:02.123,2021-03-05T15:59:00.000,4,4,4,4,10,3,5,1,3.9,50,5,1,4.1,50
ACME,2021-04-09,102.500,PUT,2021-03-05T17:15:02.123,2021-03-05T11:02:00.000,6,6,6,6,20,3,5,1,6.1,50,5,1,6.3,50
"""
CBOE_DOWNLOAD = """\

"Acme, Inc.",Last: 100.25,Change:  -0.75
"Date: March 5, 2021 at 4:20 PM EST",Bid: 100.2,Ask: 100.3,Size: 3*2,"Volume: 81,500"
Expiration Date,Calls,Last Sale,Net,Bid,Ask,Volume,IV,Delta,Gamma,Open Interest,Strike,Puts,Last Sale,Net,Bid,Ask,\
Volume,IV,Delta,Gamma,Open Interest
Fri Apr 09 2021,ACME210409C00102500,4,0,3.9,4.1,10,0.35,0.45,0.03,1200,102.50,ACME210409P00102500,6,0,6.1,6.3,20,0.36,\
-0.55,0.03,800
"""
CALLS_BESIDE_PUTS = """\
session_date,symbol,underlying,expiration,call_bid,call_ask,call_volume,call_oi,strike,put_bid,put_ask,put_volume,put_oi
2021-03-05,ACME,100.25,2021-04-09,3.9,4.1,10,1200,102.5,6.1,6.3,20,800
"""

# Two closes of one stock, the newest first.
CLOSES = [(date(2021, 3, 4), "ACME", 99.5, 7000), (DAY, "ACME", 100.25, 8000)]
BARCHART = """\
Time,Open,High,Low,Latest,Change,%Change,Volume
2021-03-05,99,101,98,100.25,0.75,+0.75%,"8,000"
2021-03-04,99,101,98,99.5,-0.5,-0.50%,"7,000"
"Downloaded from Barchart.com as of 03-06-2021 09:12am CST"
"""
NASDAQ = """\
Date,Close/Last,Volume,Open,High,Low
03/05/2021,$100.25,8000,$99.00,$101.00,$98.00
03/04/2021,$99.50,7000,$99.00,$101.00,$98.00
"""
